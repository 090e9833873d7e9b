! Loops in which a variable has a second name, or may not be touched before the first iteration.
module second_names
  implicit none
  type bag
    integer :: n = 0
    integer, allocatable :: a(:), b(:)
    integer, pointer :: p => null()
  end type
  integer :: total = 0
  integer, target :: shared(4) = 0
  integer, allocatable :: cells(:), spare(:)
contains
  subroutine bump()
    total = total + 1
  end subroutine
  subroutine by_callee(n)
    integer :: n, i
    do i = 1, n
      total = total * 2
      if (mod(i, 2) == 0) call bump()
    end do
  end subroutine
  subroutine by_associate(x, y, n)
    type(bag) :: x
    integer :: y(4), n, i
    associate (whole => x%a, one => y(2), part => y(2:4:2), global => total, heap => cells)
      do i = 1, n
        whole(1) = whole(1) + x%a(1) + 1
        one = one + y(2) + part(1)
        part(2) = part(2) + y(4) + 1
        global = global + total
        heap(2) = heap(2) + cells(2) + 1
      end do
    end associate
  end subroutine
  subroutine by_select_type(x, n)
    class(bag), allocatable :: x
    integer :: n, i
    select type (same => x)
    type is (bag)
      do i = 1, n
        same%n = same%n + x%n + 1
      end do
    end select
  end subroutine
  subroutine by_pointer(x, y, n)
    type(bag) :: x
    integer, target :: y(:)
    integer :: n, i
    do i = 1, n
      x%p = x%p + 1
      y(1) = y(1) + shared(2)
      shared(2) = shared(2) + x%p
    end do
  end subroutine
  subroutine by_host(x, n)
    integer :: x, n, local
    local = 1
    call outer()
    x = x + local
  contains
    subroutine outer()
      integer :: i
      do i = 1, n
        local = local + x
        call inner()
        x = x + local
      end do
    end subroutine
    subroutine inner()
      local = local + 1
      x = x - 1
    end subroutine
  end subroutine
  subroutine by_equivalence(n, r)
    integer :: n, i, narrow(4)
    integer(8) :: wide(4), r
    equivalence (narrow, wide)
    wide = 0
    do i = 1, n
      wide(1) = wide(1) + 1
      narrow(2) = narrow(2) + narrow(1)
      narrow(3) = narrow(3) + int(wide(2)) + 1
    end do
    r = wide(1) + wide(2)
  end subroutine
  subroutine by_parts(z, text, n)
    complex :: z(2)
    character(6) :: text
    integer :: n, i
    do i = 1, n
      z(1)%im = z(1)%im + 1
      z(1) = z(1) * 2
      text(2:2) = achar(iachar(text(2:2)) + 1)
      text(1:3) = text(2:4)
    end do
  end subroutine
  subroutine by_moving(x, n)
    type(bag) :: x
    integer :: n, i
    do i = 1, n
      cells(1) = cells(1) + 1
      call move_alloc(cells, spare)
      spare(1) = spare(1) * 2
      call move_alloc(spare, cells)
      x%b(1) = x%b(1) + 1
      x%b = [x%b(1) + i, x%b]
    end do
  end subroutine
  recursive subroutine by_recursion(depth, r)
    integer :: depth, r, i
    integer, save :: calls = 0
    do i = 1, depth
      calls = calls + 1
      call by_recursion(depth - 1, r)
      r = r + calls
    end do
  end subroutine
  subroutine never_runs(first, last, step, absent, unallocated, constant)
    integer :: first, last, step, constant, i
    integer, optional :: absent
    integer, allocatable :: unallocated(:)
    do i = first, last, step
      absent = absent + unallocated(1)
      constant = constant + 1
    end do
    do i = 1, 3
      if (present(absent)) absent = absent + 1
      if (allocated(unallocated)) total = total + unallocated(1)
      if (first > 100) constant = i
    end do
  end subroutine
  subroutine neighbours(a, first, last, step, after)
    integer :: a(0:9), first, last, step, after, i
    do i = first, last, step
      a(i) = a(i) + a(i - 1) + a(i + 1)
    end do
    after = i
    do i = 8, 1, -1
      a(i) = a(i + 1) - a((i - 1))
      if (a(i) == 0) exit
    end do
    after = 100 * after + i
  end subroutine
  subroutine cases(a, r)
    integer :: a(0:9), r, i
    do i = 0, 9
      select case (modulo(a(i), 4))
      case (0)
        r = r + 1
      case (1)
        cycle
      case (2)
        block
          integer :: scratch(i + 1)
          scratch = r
          r = r + scratch(i + 1)
        end block
      end select
      r = r + 3
    end do
  end subroutine
  pure integer function consume(a)
    integer, value :: a(2)
    a(1) = a(1) + a(2)
    consume = a(1)
  end function
end module

subroutine fill_two(a)
  integer :: a(2)
  a = a + 5
end subroutine

subroutine overlay()
  integer :: both(2)
  common /pair/ both
  both(2) = both(2) + both(1)
end subroutine

program main
  use second_names
  implicit none
  type(bag) :: x
  class(bag), allocatable :: y
  integer, allocatable :: nothing(:)
  integer :: a(0:9), i, r, left, right
  integer(8) :: long
  complex :: z(2)
  character(6) :: text
  common /pair/ left, right
  a = [(i * i, i = 0, 9)]
  x%a = [1, 2]; x%b = [3]; cells = [4, 5]; x%p => shared(2)
  allocate(y)
  call by_callee(5)
  call by_associate(x, a, 3)
  call by_select_type(y, 3)
  call by_pointer(x, shared(2:), 3)
  call by_moving(x, 3)
  print *, total, x%a, x%b, y%n, shared, cells
  r = 1; z = (1, 2); text = 'abcdef'
  call by_host(r, 3)
  call by_recursion(3, r)
  call by_equivalence(3, long)
  call by_parts(z, text, 3)
  print *, r, long, z, text
  call never_runs(2, 1, 1, unallocated=nothing, constant=r)
  call never_runs(1, 2, -1, unallocated=nothing, constant=r)
  call never_runs(3, 2, 2, unallocated=nothing, constant=r)
  do i = -2, 3
    if (i == 0) cycle
    call neighbours(a, merge(1, 8, i > 0), merge(8, 1, i > 0), i, r)
    call cases(a, r)
    print *, a, r
  end do
  a = [(i, i = 0, 9)]
  left = 1; right = 0
  do i = 1, 3
    a(4) = a(4) + 1
    call fill_two(a(3))
    right = right + a(4) + consume(a(1:2)) + consume(a(1:2))
    call overlay()
    left = left + right
  end do
  print *, a, left, right
end program
