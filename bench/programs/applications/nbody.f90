! Gravity: allocatable components of a derived type, short array expressions, and a pure function.
module gravity
  implicit none
  type system
    integer :: n
    real(8) :: softening, potential
    real(8), allocatable :: mass(:), position(:,:), velocity(:,:), force(:,:)
  end type
contains
  pure real(8) function length(d, softening)
    real(8), intent(in) :: d(3), softening
    length = sqrt(d(1)*d(1) + d(2)*d(2) + d(3)*d(3) + softening)
  end function
  subroutine attract(s)
    type(system), intent(inout) :: s
    real(8) :: d(3), r
    integer :: i, j, k
    s%force = 0
    s%potential = 0
    do i = 1, s%n - 1
      do j = i + 1, s%n
        d = s%position(:, j) - s%position(:, i)
        r = length(d, s%softening)
        s%potential = s%potential - s%mass(i) * s%mass(j) / r
        do k = 1, 3
          s%force(k, i) = s%force(k, i) + s%mass(i) * s%mass(j) * d(k) / r**3
          s%force(k, j) = s%force(k, j) - s%mass(i) * s%mass(j) * d(k) / r**3
        end do
      end do
    end do
  end subroutine
  subroutine move(s, dt)
    type(system), intent(inout) :: s
    real(8), intent(in) :: dt
    integer :: i
    do i = 1, s%n
      s%velocity(:, i) = s%velocity(:, i) + dt * s%force(:, i) / s%mass(i)
    end do
    s%position = s%position + dt * s%velocity
  end subroutine
end module
program main
  use gravity
  implicit none
  type(system) :: s
  integer :: i
  s%n = 30
  s%softening = 0.01d0
  allocate(s%mass(s%n), s%position(3, s%n), s%velocity(3, s%n), s%force(3, s%n))
  do i = 1, s%n
    s%mass(i) = 1 + mod(i, 3)
    s%position(:, i) = [mod(i * 7, 11), mod(i * 3, 13), i]
  end do
  s%velocity = 0
  do i = 1, 6
    call attract(s)
    call move(s, 0.01d0)
  end do
  print *, s%potential, s%position(:, 5)
  deallocate(s%mass, s%position, s%velocity, s%force)
end program
