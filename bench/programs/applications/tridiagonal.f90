! Implicit diffusion: recurrences in both directions, automatic arrays, and columns as arguments.
module diffusion
  implicit none
contains
  subroutine solve(n, lower, diagonal, upper, x)
    integer, intent(in) :: n
    real(8), intent(in) :: lower(n), diagonal(n), upper(n)
    real(8), intent(inout) :: x(n)
    real(8) :: ratio(n), pivot
    integer :: i
    ratio(1) = upper(1) / diagonal(1)
    x(1) = x(1) / diagonal(1)
    do i = 2, n
      pivot = diagonal(i) - lower(i) * ratio(i-1)
      ratio(i) = upper(i) / pivot
      x(i) = (x(i) - lower(i) * x(i-1)) / pivot
    end do
    do i = n - 1, 1, -1
      x(i) = x(i) - ratio(i) * x(i+1)
    end do
  end subroutine
  subroutine diffuse(levels, columns, kappa, dt, dz, field)
    integer, intent(in) :: levels, columns
    real(8), intent(in) :: kappa(0:levels, columns), dt, dz
    real(8), intent(inout) :: field(levels, columns)
    real(8) :: lower(levels), diagonal(levels), upper(levels)
    integer :: k, c
    do c = 1, columns
      do k = 1, levels
        lower(k) = -kappa(k-1, c) * dt / dz**2
        upper(k) = -kappa(k, c) * dt / dz**2
        diagonal(k) = 1 - lower(k) - upper(k)
      end do
      call solve(levels, lower, diagonal, upper, field(:, c))
    end do
  end subroutine
end module
program main
  use diffusion
  implicit none
  real(8) :: kappa(0:60, 20), field(60, 20)
  integer :: k, c, step
  kappa = 0
  do c = 1, 20
    do k = 1, 60
      if (k < 60) kappa(k, c) = 0.1d0 * mod(k + c, 5)
      field(k, c) = mod(k * c, 17)
    end do
  end do
  do step = 1, 8
    call diffuse(60, 20, kappa, 0.5d0, 2d0, field)
  end do
  print *, sum(field), field(30, 7)
end program
