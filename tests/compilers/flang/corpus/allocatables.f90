! Descriptors change under reallocation, and each op that makes one has one stack slot for it.
module stores
  implicit none
  real, allocatable :: a(:, :), b(:, :), c(:, :)
contains
  subroutine multiply()
    integer :: i, j, k
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        c(i, j) = 0
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
  subroutine grow(v, x)
    integer, allocatable, intent(inout) :: v(:)
    integer, intent(in) :: x
    integer, allocatable :: longer(:)
    allocate (longer(size(v) + 1))
    longer(:size(v)) = v
    longer(size(longer)) = x
    call move_alloc(longer, v)
  end subroutine
  function ramp(n)
    integer, intent(in) :: n
    integer, allocatable :: ramp(:)
    integer :: i
    ramp = [(i, i=1, n)]
  end function
  function chosen(p)
    integer, pointer, intent(in) :: p(:)
    integer, pointer :: chosen(:)
    chosen => p
  end function
end module

program allocatables
  use stores
  implicit none
  integer, allocatable :: v(:), w(:), one
  integer, target :: pool(12)
  integer, pointer :: now(:), last(:), older(:), grid(:, :)
  integer :: i, n, status
  a = reshape([(real(i), i=1, 6)], [2, 3])
  b = transpose(a)
  allocate (c(2, 2), stat=status)
  call multiply()
  print *, status, c, matmul(a, b), matmul(transpose(a), a)
  allocate (v(0))
  do i = 1, 4
    call grow(v, size(v) * 2)
    v = [v, v(1) + i]
  end do
  w = ramp(3)
  v(1:3) = ramp(3)
  w(1) = 9
  print *, v, w, ramp(3)
  deallocate (w)
  allocate (w(-1:1), source=5)
  w(0) = 1
  one = w(-1)
  w = [1, 2, 3, 4]
  one = one + w(1)
  print *, one, lbound(w), allocated(one)
  pool = [(i, i=1, 12)]
  now => pool(1:1)
  last => now
  n = 0
  do i = 2, 5
    older => last
    last => now
    now => pool(i:2 * i:2)
    n = n + size(older) + 10 * last(1) + 100 * now(1)
  end do
  grid(0:2, 0:3) => pool
  last(0:) => chosen(now)
  pool(5) = 0
  grid(1, 1) = grid(1, 1) - 1
  last(0) = last(0) * 7
  print *, n, pool(5), now(1), is_contiguous(now), is_contiguous(grid)
  do i = 1, 3
    block
      integer :: scratch(i)
      scratch = i
      n = n + sum(scratch)
    end block
  end do
  print *, n
end program
