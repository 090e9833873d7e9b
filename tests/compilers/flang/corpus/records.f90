! Derived types and complex numbers: parts against wholes, deep copies, and results in memory.
module records
  implicit none
  type point
    real :: x = 0, y = 0
  end type
  type path
    type(point) :: ends(2)
    integer :: marks(0:3)
    real, allocatable :: weights(:)
  end type
  type node
    integer :: key
    type(node), pointer :: next => null()
  end type
  type(point) :: origin = point(1, 2)
contains
  ! Flang takes the variable that a result is loaded from for the result's own storage.
  type(point) function global_point()
    global_point = origin
  end function
  pure type(point) function same(p)
    type(point), intent(in) :: p
    same = p
  end function
  pure type(point) function unit()
    unit = point(1, 1)
  end function
  pure function triple(x)
    real, intent(in) :: x
    real :: triple(3)
    triple = [x, 2 * x, 3 * x]
  end function
  subroutine move(p)
    type(point), value :: p
    p%x = p%x + 1
    print *, p
  end subroutine
end module

program main
  use records
  implicit none
  type(point) :: p, q, many(4)
  type(path) :: a, b
  type(node), pointer :: head, at
  complex :: z, zs(3)
  real :: before, v(3)
  integer :: i, total
  p%x = 5
  q = p
  p = global_point()
  print *, p%x, q%x, same(q), origin
  q = unit()
  q = unit()
  do i = 1, 4
    many(i) = unit()
    many(i)%y = many(i)%y + i
    v = triple(2.0) + triple(2.0)
    call move(origin)
  end do
  before = many(2)%x
  many%x = many(4:1:-1)%y
  print *, before, many(2)%x, many, v, q
  a%marks = [1, 2, 3, 4]
  a%ends(2)%y = 7
  allocate (a%weights(2))
  a%weights(1) = 1
  a%weights(2) = 2
  b = a
  a%weights(1) = 10
  a%marks(0) = a%marks(1)
  print *, a%weights, b%weights, b%ends(2)%y, a%marks, b%marks(0)
  z = (1, 2)
  z%im = 5
  before = real(z)
  z = -z * conjg(z) / (z + (0, 1)) - z
  zs = z
  zs(2)%re = 0
  zs%im = zs%re
  print *, before, z%re, zs, z == zs(1), abs(z)
  head => null()
  do i = 1, 4
    allocate (at)
    at = node(i, head)
    head => at
  end do
  total = 0
  do while (associated(at))
    head%key = head%key + at%key
    total = total + at%key
    at => at%next
  end do
  print *, total, head%key
end program
