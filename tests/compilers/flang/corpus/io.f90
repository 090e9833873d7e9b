! The runtime reads and writes variables that a statement names only indirectly.
module settings
  implicit none
  integer :: level = 1, written = 0
  namelist /saved/ level
  type money
    integer :: cents
  contains
    procedure :: put
    generic :: write (formatted) => put
  end type
contains
  subroutine put(self, unit, kind, sizes, status, message)
    class(money), intent(in) :: self
    integer, intent(in) :: unit, sizes(:)
    character(*), intent(in) :: kind
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    written = written + 1
    write (unit, '(i0, a)', iostat=status) self%cents, 'c'
  end subroutine
  subroutine configure(text)
    character(*), intent(in) :: text
    integer :: width
    real :: ratio(2)
    namelist /local/ width, ratio
    width = 1
    ratio = 0
    read (text, nml=local)
    print *, width, ratio(2)
  end subroutine
end module

program io
  use ieee_arithmetic
  use settings
  implicit none
  character(40) :: line
  integer :: i, n, status, unit, values(5)
  integer, asynchronous :: later(2)
  real :: x
  logical :: is_open
  line(1:1) = '?'
  write (line, '(5i3)') (i * i, i=1, 5)
  print *, '[', line(1:1), ']', i
  values = 0
  n = 0
  read (line, *, iostat=status) n, (values(i), i=n, 4)
  print *, status, n, values
  read (line, *, iostat=status) (values(i), i=1, 5), (values(i), i=1, 2)
  print *, status < 0
  level = 2
  line = '&saved level=7 /'
  read (line, nml=saved)
  print *, level
  call configure('&local width=3 ratio(2)=0.5 /')
  n = written
  print '(dt)', money(5)
  print *, written - n
  open (newunit=unit, status='scratch', form='unformatted', asynchronous='yes')
  inquire (unit, opened=is_open)
  do i = 1, 3
    later = i
    write (unit, asynchronous='yes') later
    wait (unit)
  end do
  rewind (unit)
  n = 0
  do
    read (unit, end=10) later
    n = n + later(2)
  end do
10 close (unit)
  x = ieee_value(x, ieee_positive_inf)
  print *, n, is_open, ieee_is_finite(x), ieee_is_nan(x)
end program
