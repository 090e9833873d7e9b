! One piece of memory under several names: equivalence, common, association and addresses.
module shared
  implicit none
  integer :: whole(4), part(2)
  equivalence (whole(3), part(1))
  integer, target :: aim = 0, row(4) = 0
  type link
    integer, pointer :: p => null()
  end type
  type(link) :: chain
contains
  subroutine through_target(x)
    integer, target :: x
    aim = 1
    x = 2
    print *, aim
  end subroutine
  subroutine through_sections(x, y)
    integer, target :: x(:), y(0:)
    x(2) = 1
    y(0) = 2
    print *, x(2)
  end subroutine
  ! Both may be the same pointer, or a component of a module variable.
  subroutine through_pointers(p, q)
    integer, pointer :: p, q
    integer :: before
    before = p
    q => row(1)
    before = before + 10 * p
    chain%p => row(2)
    print *, before, p
  end subroutine
  subroutine rebased(x)
    integer :: x(0:)
    x(1) = 7
    associate (y => x(:), z => x)
      y(1) = 8
      z(1) = z(1) + y(1)
      y(2) = y(2) + 1
    end associate
    print *, x(0), x(1)
  end subroutine
end module

subroutine other_layout()
  integer :: all(6)
  common /block/ all
  all = all + 10
end subroutine

subroutine fill(x, n)
  integer :: n, x(n)
  x(n) = n
end subroutine

program storage
  use iso_c_binding
  use shared
  implicit none
  integer :: first, middle(4), last, tail(2), i, bits, from_zero(0:3), from_one(4), wide(3, 2), tall(2, 3)
  common /block/ first, middle, last
  equivalence (middle(4), tail(1))
  real :: number
  equivalence (number, bits), (from_zero, from_one), (wide, tall)
  integer, pointer :: p, view(:)
  integer, target :: local(4)
  integer :: pointee(2)
  pointer (address, pointee)
  integer, volatile :: flag
  part(1) = 1; whole(3) = 2
  bits = 0; number = 1
  from_zero = 0; from_zero(1) = 3; from_one(1) = 4; from_one(2) = from_one(2) + 1
  wide = 0; wide(1, 2) = 5; tall(2, 2) = tall(2, 2) + 1; tall(1, 2) = 9
  print *, part(1), bits, from_zero(1), wide(1, 2)
  first = 1; middle = 2; last = 3
  do i = 1, 3
    tail(2) = tail(2) + last
    middle(i) = first
  end do
  call other_layout()
  print *, first, middle, last
  call through_target(aim)
  call through_sections(row, row(2:))
  row = [1, 2, 3, 4]
  p => aim
  call through_pointers(p, p)
  chain%p => aim
  call through_pointers(chain%p, p)
  call rebased(row)
  local = 0
  call fill(local(2), 2)
  print *, local(3)
  call c_f_pointer(c_loc(local(2)), view, [2])
  local(3) = 1; view(2) = 2
  i = local(3)
  address = loc(local(3))
  local(4) = 5; pointee(2) = pointee(2) + 1
  flag = 1; flag = flag + flag
  print *, i, local(4), flag
end program
