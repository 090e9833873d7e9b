! Random walks: a generator with saved state, a type-bound procedure, and an internal procedure.
module sampling
  implicit none
  integer(8), private :: state = 1
  type tally
    integer :: count = 0, bins(0:15) = 0
    real(8) :: mean = 0, squares = 0, width = 1
  contains
    procedure :: record
  end type
contains
  real(8) function uniform()
    state = mod(state * 48271_8, 2147483647_8)
    uniform = state / 2147483647d0
  end function
  subroutine record(self, samples)
    class(tally), intent(inout) :: self
    real(8), intent(in) :: samples(:)
    real(8) :: delta
    integer :: i, bin
    do i = 1, size(samples)
      self%count = self%count + 1
      delta = samples(i) - self%mean
      self%mean = self%mean + delta / self%count
      self%squares = self%squares + delta * (samples(i) - self%mean)
      bin = min(15, int(samples(i) / self%width))
      self%bins(bin) = self%bins(bin) + 1
    end do
  end subroutine
  subroutine transport(thickness, absorption, paths, escaped)
    real(8), intent(in) :: thickness, absorption
    real(8), intent(out) :: paths(:)
    integer, intent(inout) :: escaped
    real(8) :: depth, direction
    integer :: i
    do i = 1, size(paths)
      paths(i) = 0
      depth = 0
      direction = 1
      do
        call fly(paths(i))
        if (depth < 0 .or. depth > thickness) then
          escaped = escaped + 1
          exit
        end if
        if (uniform() < absorption) exit
        direction = 2 * uniform() - 1
      end do
    end do
  contains
    subroutine fly(path)
      real(8), intent(inout) :: path
      real(8) :: flight
      flight = -log(uniform())
      depth = depth + direction * flight
      path = path + flight
    end subroutine
  end subroutine
end module
program main
  use sampling
  implicit none
  type(tally) :: lengths
  real(8) :: paths(250)
  integer :: batch, escaped
  escaped = 0
  do batch = 1, 8
    call transport(3d0, 0.2d0, paths, escaped)
    call lengths%record(paths)
  end do
  print *, escaped, lengths%mean, lengths%squares, lengths%bins(2)
end program
