! Array syntax, assumed shapes, intrinsics, and a loop that ends when it has converged.
module krylov
  implicit none
  type report
    integer :: steps
    real(8) :: residual
  end type
contains
  subroutine apply(shift, x, y)
    real(8), intent(in) :: shift, x(:)
    real(8), intent(out) :: y(:)
    integer :: n
    n = size(x)
    y = (2 + shift) * x
    y(2:n) = y(2:n) - x(1:n-1)
    y(1:n-1) = y(1:n-1) - x(2:n)
  end subroutine
  subroutine solve(shift, b, x, tolerance, outcome)
    real(8), intent(in) :: shift, b(:), tolerance
    real(8), intent(out) :: x(:)
    type(report), intent(out) :: outcome
    real(8), dimension(size(b)) :: r, p, q
    real(8) :: alpha, previous
    integer :: i
    x = 0
    r = b
    p = r
    outcome = report(0, dot_product(r, r))
    do while (outcome%residual > tolerance)
      call apply(shift, p, q)
      alpha = outcome%residual / dot_product(p, q)
      previous = outcome%residual
      outcome%residual = 0
      do i = 1, size(b)
        x(i) = x(i) + alpha * p(i)
        r(i) = r(i) - alpha * q(i)
        outcome%residual = outcome%residual + r(i) * r(i)
      end do
      p = r + outcome%residual / previous * p
      outcome%steps = outcome%steps + 1
      if (outcome%steps == 100) exit
    end do
  end subroutine
end module
program main
  use krylov
  implicit none
  real(8) :: b(400), x(400)
  type(report) :: outcome
  integer :: i
  b = [(mod(i, 7) - 3, i = 1, 400)]
  call solve(0.3d0, b, x, 1d-12, outcome)
  print *, outcome%steps, x(1), maxval(abs(x))
end program
