! Dispatch, select type, finalisation and defined assignment run code that the IR does not name.
module shapes
  implicit none
  integer :: finalised = 0, assigned = 0
  type, abstract :: figure
    integer :: id = 0
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real function measure(self)
      import
      class(figure), intent(inout) :: self
    end function
  end interface
  type, extends(figure) :: square
    real :: side = 1
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: box
    real :: height(2:3) = 2
  end type
  type counted
    integer :: n = 0
  contains
    procedure :: copy
    generic :: assignment(=) => copy
    final :: finish
  end type
  type holder
    type(counted) :: inner
  end type
contains
  real function square_area(self)
    class(square), intent(inout) :: self
    self%id = self%id + 1
    square_area = self%side**2
  end function
  impure elemental subroutine copy(to, from)
    class(counted), intent(inout) :: to
    type(counted), intent(in) :: from
    assigned = assigned + 1
    to%n = from%n + 1
  end subroutine
  subroutine finish(self)
    type(counted), intent(inout) :: self
    finalised = finalised + 1 + self%n
  end subroutine
  subroutine show(x)
    class(*), intent(in) :: x
    select type (x)
    type is (integer)
      print *, 'integer', x
    type is (character(*))
      print *, 'text', x
    class is (square)
      print *, 'square', x%side
    class default
      print *, 'other', storage_size(x)
    end select
  end subroutine
  subroutine scoped()
    type(holder) :: a, b
    type(counted) :: row(2)
    integer :: before
    a%inner%n = 3
    before = assigned + finalised
    b = a
    print *, before, assigned + finalised, b%inner%n
    row = b%inner
    print *, assigned, row%n
  end subroutine
end module

program polymorphism
  use shapes
  implicit none
  class(figure), allocatable :: f, list(:)
  class(square), pointer :: p
  type(box), target :: b, boxes(3)
  real :: total
  integer :: i
  allocate (f, source=square(0, 3.0))
  total = 0
  do i = 1, 3
    total = total + f%id + f%area()
  end do
  print *, total, f%id
  p => b
  b%side = 2
  p%side = 4
  b%square%id = 8
  print *, b%side, p%id, same_type_as(p, f), extends_type_of(p, f)
  boxes%square = b%square
  print *, boxes(2)%side, boxes(3)%height(3)
  allocate (list(2), source=b)
  select type (list)
  type is (box)
    list(2)%id = 1
    list(1)%side = list(2)%id
  end select
  print *, list(2)%id, list%id
  f = list(1)
  call show(f); call show(7); call show('seven'); call show(7d0)
  call scoped()
  print *, finalised
end program
