! Loops that run backwards, never, or by jumps; and a program that stops inside one.
module tally
  implicit none
  integer :: steps = 0
contains
  subroutine total(x, from, to, by, s)
    integer, intent(in) :: x(*), from, to, by
    integer, intent(inout) :: s
    integer :: i
    do i = from, to, by
      s = s + x(i) + x(1) / (to - from + by)
    end do
    steps = steps + i
  end subroutine
  subroutine sign_of(x, *, *)
    integer, intent(inout) :: x
    x = x - 1
    if (x < 0) return 1
    if (x > 0) return 2
  end subroutine
  recursive integer function depth(n) result(d)
    integer, intent(in) :: n
    integer, save :: deepest = 0
    deepest = n
    d = 0
    if (n > 0) d = depth(n - 1)
    d = d + deepest + 1
  end function
  subroutine stop_at(n)
    integer, intent(in) :: n
    if (n < 3) return
    print *, 'stopping', steps
    stop
  end subroutine
end module

subroutine first(x, n)
  integer :: n, x(n), y(0:1)
  x(1) = 1
  return
entry other_entry(y)
  y(1) = y(0) + 1
end subroutine

program control
  use tally
  implicit none
  integer, parameter :: constants(3) = [4, 5, 6]
  integer :: x(10), i, j, n, s
  integer(1) :: small
  x = [(i * i, i=1, 10)]
  s = 0
  call total(x, 1, 10, 3, s)
  call total(x, 10, 1, -2, s)
  call total(x, 1, 0, 1, s)
  call total(constants, 3, 2, 1, s)
  print *, s, steps
  n = 10
  do while (sum(x(1:n)) > 60)
    x(1:n) = x(1:n) - 1
    n = n - 1
  end do
  outer: do i = 1, 10
    do j = 1, 10
      if (x(j) > 20) cycle outer
      if (i * j > 30) exit outer
      s = s + x(i)
    end do
  end do outer
  print *, n, i, j, s
  i = 0
  if (s > 0) go to 20
10 s = s + x(2)
20 i = i + 1
  go to (10, 30, 10), i
  go to 40
30 s = -s
  go to 20
40 if (s) 50, 60, 60
50 s = 1 - s
60 n = 2
70 call sign_of(n, *80, *70)
  s = s + 1000
  go to 70
80 do i = 1, 7
    select case (i)
    case (:1)
      s = s + 1
    case (2, 4)
      x(i) = s
    case (5:6)
      s = s + x(4)
    case default
      s = s * 2
    end select
  end do
  do small = 120, 126, 3
    x(small - 119) = small
  end do
  call first(x, 10)
  call other_entry(x)
  print *, s, n, x, depth(3)
  do i = 1, 5
    steps = steps + 1
    call stop_at(i)
  end do
end program
