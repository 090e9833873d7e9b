! Array syntax reads all of its right side before it writes, and a mask guards what it covers.
module helpers
  implicit none
  integer :: calls = 0
contains
  elemental integer function twice(x)
    integer, intent(in) :: x
    twice = 2 * x
  end function
  impure elemental integer function numbered(x)
    integer, intent(in) :: x
    calls = calls + 1
    numbered = x + 100 * calls
  end function
  function shifted(x)
    integer, intent(in) :: x(:)
    integer :: shifted(size(x))
    shifted = eoshift(x, 1, -1)
  end function
  subroutine bump(x, n)
    integer, intent(in) :: n
    integer, intent(inout) :: x(n)
    x = x + x(1)
  end subroutine
end module

program arrays
  use helpers
  implicit none
  integer :: a(8), b(8), m(3, 3), pick(3), i, j, s, t, zero
  logical :: mask(8)
  real :: r(4)
  a = [(i, i=1, 8)]
  s = a(2)
  a(2:8) = a(1:7)
  a = a(8:1:-1) + a(1)
  print *, s, a(2), a
  b = mod(a, 3)
  zero = count(a < 0)
  where (b /= 0)
    a = a / b
    b = 0
  elsewhere (a > 9)
    a = twice(a) + sum(shifted(a))
  elsewhere
    b = maxval(a)
  end where
  where (a < 0) a = a + 5 / (zero * a)
  print *, a, b
  forall (i=1:3, j=1:3) m(i, j) = 10 * i + j
  forall (i=1:3, j=1:3, i /= j) m(i, j) = m(j, i)
  forall (i=1:3)
    where (m(:, i) > 20) m(:, i) = m(1, 1) + i
    m(i, i) = m(1, 1) * i
  end forall
  print *, m
  pick = [3, 1, 2]
  s = a(3)
  a(pick) = a(1:3)
  pick(pick) = pick + 1
  print *, s, a(3), a(pick), pick
  b = numbered(a)
  print *, b, calls
  mask = a > 4
  print *, any(mask), all(mask), count(mask), sum(a, mask), product(pick), minval(a), sum(m, 2)
  s = sum(a)
  a(4) = 50
  print *, s, sum(a), maxloc(a), minloc(a, 1), dot_product(a, b), cshift(a, 2), pack(a, mask)
  s = a(3)
  call bump(a(1:7:2), 4)
  call bump(m(2, :), 3)
  print *, s, a(3), m(2, 3), (a + 1) * (b - 1), size(shifted(a) + 1), shape(spread(pick, 1, 2))
  s = 0
  t = 5
  do concurrent(i=1:3, j=1:3, i <= j)
    m(i, j) = a(1) + twice(t) * i
  end do
  do concurrent(i=1:8) local_init(t) reduce(+:s)
    t = t + a(i)
    s = s + t
  end do
  do concurrent(i=1:zero)
    a(i) = t / zero
  end do
  r = merge(1.5, (2.0 + t), mask(1:4))
  print *, m, s, t, r, transfer(r(1), s), transfer(pick, r)
end program
