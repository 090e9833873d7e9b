! Optional arguments that are absent, variables of a host, procedure pointers and any rank.
module callees
  implicit none
  abstract interface
    subroutine action()
    end subroutine
  end interface
  type hook
    procedure(action), pointer, nopass :: run => null()
  end type
contains
  subroutine scale(x, by, weights, label, count, offset)
    real, intent(inout) :: x(:)
    real, optional, intent(in) :: by
    real, optional, intent(in) :: weights(:)
    character(*), optional, intent(in) :: label
    integer, optional, intent(inout) :: count
    real, optional, value :: offset
    integer :: i
    do i = 1, size(x)
      if (present(by)) x(i) = x(i) * by
      if (present(weights)) x(i) = x(i) * weights(1) + size(weights)
      if (present(label)) x(i) = x(i) + iachar(label(1:1))
      if (present(count)) count = count + 1
      if (present(offset)) then
        offset = offset + 1
        x(i) = x(i) + offset
      end if
    end do
  end subroutine
  subroutine packed(x, mask)
    real, contiguous, optional, intent(inout) :: x(:)
    logical, optional, intent(in) :: mask(:)
    if (present(x)) x(1) = sum(x, mask)
  end subroutine
  subroutine twice(f)
    procedure(action) :: f
    call f()
    call f()
  end subroutine
  subroutine describe(x)
    real :: x(..)
    select rank (x)
    rank (0)
      x = x + 1
    rank (1)
      x(1) = x(size(x))
    rank (*)
      x(1) = 0
    rank default
      print *, rank(x), size(x), lbound(x)
    end select
  end subroutine
  subroutine forward(x)
    real, allocatable :: x(..)
    if (allocated(x)) call describe(x)
    print *, rank(x)
  end subroutine
  subroutine assumed_size(x)
    real :: x(2, *)
    call describe(x)
  end subroutine
  subroutine host(total, n)
    integer, intent(inout) :: total
    integer, intent(in) :: n
    integer :: i, counts(n)
    type(hook) :: h
    counts = 0
    h%run => tick
    do i = 1, n
      total = total + 1
      call tick()
      total = total * 2
      call twice(outer)
      call h%run()
    end do
    print *, counts
  contains
    subroutine tick()
      total = total + i
      counts(i) = counts(i) + 1
    end subroutine
    subroutine outer()
      total = total - 1
      call tick()
      total = total - counts(i)
    end subroutine
  end subroutine
end module

program procedures
  use callees
  implicit none
  real :: x(4), one, square(2, 2)
  real, allocatable :: never(:), later(:)
  real, pointer :: nowhere => null()
  integer :: n, i
  x = 1
  n = 0
  call scale(x)
  call scale(x, nowhere, never)
  do i = 1, 2
    call scale(x(1:3:2), 2.0, [3.0], 'a', n, 0.5)
  end do
  call packed()
  call packed(x(4:1:-1))
  call packed(x, x > 1)
  print *, x, n
  one = 1
  square = 2
  call describe(one); call describe(x); call describe(square); call assumed_size(square)
  later = x(1:2)
  call forward(never); call forward(later)
  call host(n, 3)
  print *, one, x(1), square(1, 1), later, n
end program
