! Writes that the statement does not show: entries, namelists, finalisers and impure elementals.
function f(x, y)
  real :: f, x, y
  integer :: g
  f = x + y
  return
entry g(x)
  f = 1.0
  g = g + 1
end
recursive subroutine rec(n, out)
  integer :: n, out
  integer, save :: depth = 0
  depth = n
  if (n > 0) call rec(n - 1, out)
  out = out + depth
end
subroutine nml(a, b)
  integer :: a, b(2)
  character(40) :: line
  namelist /l/ a, b
  line = '&l a=5, b=6,7 /'
  a = 1; b(2) = 1
  read (line, nml=l)
  print *, a + b(2)
end
subroutine alt(x, *)
  integer x
  x = x + 1
  if (x > 1) return 1
end
subroutine cm(k)
  integer i, j, k
  common // i, j
  i = 1; call cm2; k = i
end
subroutine cm2
  integer(2) h(4)
  common // h
  h(1) = 3
end
subroutine cray(x)
  integer :: x(2), y(2)
  pointer (p, y)
  p = loc(x)
  x(1) = 1; y(1) = 2
  print *, x(1) + 0
end
subroutine opt(a, b, n)
  integer, optional :: a, b(:)
  integer :: n, i, s
  s = 0
  do i = 1, n
    if (present(a)) s = s + a
    if (present(b)) s = s + b(1) + size(b)
  end do
  print *, s
end
subroutine autos(n)
  integer n, i, s
  s = 0
  do i = 1, n
    block
      integer :: v(i), k
      character(i) :: c
      v = i; c = 'abc'; k = 0
      s = s + sum(v) + len_trim(c) + k
    end block
  end do
  print *, s
end
module finalised
  integer :: finals = 0
  type r
    integer :: v = 3
    integer, allocatable :: a(:)
  contains
    final :: bye
  end type
  type pp
    procedure(one), pointer, nopass :: f => null()
  end type
  integer, parameter :: tab(3) = [1, 2, 3]
  interface assignment(=)
    module procedure asg
  end interface
contains
  subroutine bye(x)
    type(r) :: x
    finals = finals + x%v
  end subroutine
  impure elemental subroutine asg(l, i)
    type(r), intent(inout) :: l
    integer, intent(in) :: i
    l%v = i; finals = finals + 100
  end subroutine
  integer function one(); one = 1; end
  integer function two(); two = 2; end
  function mk(i) result(x)
    type(r) :: x
    x%v = i; x%a = [i, i]
  end function
  impure elemental integer function cnt(i)
    integer, intent(in) :: i
    finals = finals + 1; cnt = finals + i
  end function
  subroutine outs(x)
    type(r), intent(out) :: x
    print *, x%v + 0
  end subroutine
  subroutine val(x, y)
    integer, value :: x
    type(r), value :: y
    x = x + 1; y%v = 0
  end subroutine
  subroutine vol(x)
    integer :: x
    block
      volatile :: x
      x = 1; x = 2
    end block
  end subroutine
end module
program entries
  use finalised
  interface
    subroutine opt(a, b, n)
      integer, optional :: a, b(:)
    end subroutine
  end interface
  integer :: g, o, b(2), i, lab, w(3)
  type(r) :: x, xs(2)
  type(pp) :: h
  procedure(one), pointer :: fp
  logical(1) :: l1; logical(8) :: l8
  print *, f(1., 2.), g(1.)
  o = 0; call rec(3, o); print *, o
  call nml(o, b)
  o = 1; call alt(o, *10); o = 50
10 print *, o
  call cray(b)
  call cm(o); print *, o
  call opt(n=2); call opt(1, [1, 2], 2); call autos(3)
  finals = 0; x = mk(2); print *, finals + 0, x%v + 0
  finals = 0; xs = 4; print *, finals + 0, xs(2)%v + 0
  finals = 0; w = cnt(tab); print *, finals + 0, w(3) + 0
  finals = 0; i = sum(cnt(tab)) + 0; print *, finals + 0, i
  x%v = 9; call outs(x); print *, x%v + 0
  i = 1; x%v = 2; call val(i, x); print *, i + 0, x%v + 0
  fp => one; h%f => two; i = fp(); fp => h%f; print *, i + fp()
  l8 = .true.; l1 = l8; l8 = .not. l1; print *, l1, l8
  call vol(i); print *, i
  assign 20 to lab
  goto lab
  i = 7
20 print *, i
  do i = 5, 1, -2; o = i; end do; print *, i, o
  do i = 1, 0; o = -1; end do; print *, i, o
  print *, (w(i), i = 3, 1, -1), i
end
