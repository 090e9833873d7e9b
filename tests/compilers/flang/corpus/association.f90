! A part of a variable under another name: sequence association, parents, sections and hosts.
! Each `+ 0` makes the program load a value that it would otherwise pass by address.
subroutine setc(d)
  character(2) :: d(3)
  d(2) = 'zz'
end
subroutine seti(d)
  integer :: d(3)
  d(2) = 9
end
subroutine geti(d, r)
  integer :: d(3), r
  r = d(2)
end
module parts
  type base
    integer :: i = 0
  end type
  type, extends(base) :: ext
    integer :: j = 0
    complex :: z = 0
    integer :: v(-1:2) = 0
    character(4) :: c = 'abcd'
  end type
  type(ext) :: e(3)
  type(ext), target :: te(3)
  integer :: counter = 0
contains
  subroutine blocks()
    counter = 1
    block
      integer :: k
      k = counter
      call inner()
      print *, k, counter
    end block
  contains
    subroutine inner()
      counter = counter + 1
    end subroutine
  end subroutine
  subroutine host(x, n)
    integer :: x(n), n, i, total
    total = 0
    do i = 1, n
      x(1) = i
      call bump
      total = total + x(1)
    end do
    call via(bump)
    print *, total, x(1)
  contains
    subroutine bump
      x(1) = x(1) + 1; total = total + 100
    end subroutine
  end subroutine
  subroutine via(f)
    external f
    call f
  end subroutine
  subroutine poly(x)
    class(base) :: x
    x%i = 1
    select type (y => x)
    type is (ext)
      y%base%i = 2
      y%i = y%i + y%base%i
      y%z = (1, 2)
      y%z%im = 5
      print *, y%z + 0
    end select
    print *, x%i + 0
  end subroutine
  subroutine ranks(x)
    integer :: x(..)
    select rank (x)
    rank (1)
      x(1) = 1; x(2) = 2
      associate (r => x(2:1:-1))
        r(1) = 7
        print *, x(2) + 0, r(2) + 0
      end associate
    end select
  end subroutine
end module
program association
  use parts
  character(2) :: c(4)
  character(6) :: s
  integer :: a(4), r, i, w(0:3, 2)
  integer, pointer :: p(:), q(:,:)
  integer, target :: tt(6)
  complex :: z(2)
  real, pointer :: rp(:)
  complex, target :: zt(2)
  integer, allocatable, target :: al(:), bl(:)
  c = 'aa'; c(3) = 'bb'; call setc(c(2)); print *, c(3) == 'zz'
  a(3) = 1; call seti(a(2)); print *, a(3) + 0
  a(3) = 4; call geti(a(2), r); a(3) = 5; print *, r, a(3)
  e(1)%i = 1; e(1)%base%i = 2; print *, e(1)%i + 0
  e(2)%base = base(4); print *, e(2)%i + 0
  e(2)%v(0) = 3; e(2)%v(0:1) = 6; print *, e(2)%v(0) + 0
  e(2)%v(1) = 3; e%v(1) = 8; print *, e(2)%v(1) + 0
  e(3)%j = 1; e(3) = e(1); print *, e(3)%j + 0
  z(1) = (1, 1); z(1)%re = 3; print *, z(1) + 0; z(2)%im = 1; z(2) = (4, 5); print *, z(2)%im + 0
  z(1)%im = 1; z%im = 2; print *, z(1)%im + 0
  zt = 0; rp => zt%im; zt(2) = (1, 1); rp(2) = 3; print *, zt(2) + 0
  c(1) = 'pq'; i = ichar(c(1)(1:1)); print *, i, ichar(c(1)(2:2))
  s = 'abcdef'; s(2:2) = 'x'; s(1:3) = 'qrs'; print *, ichar(s(2:2))
  tt = 0; p(5:) => tt; p(5) = 1; tt(1) = 2; print *, p(5) + 0
  q(1:2, 1:3) => tt; q(1, 2) = 1; tt(3) = 4; print *, q(1, 2) + 0
  p => te%j; p(2) = 1; te(2)%j = 3; print *, p(2) + 0
  p => tt; p(1) = 1; p => p(2:); p(1) = 8; print *, tt(1) + 0, tt(2) + 0
  p => tt; p(2) = 1; p(0:) => p; p(1) = 3; p(2) = 4; print *, tt(2) + 0
  w = 0; w(1, 1) = 1
  associate (u => w(:, 1), v => w, k => w(1, 1))
    u(2) = 5; print *, w(1, 1) + 0, k + 0; k = 6; print *, v(1, 1) + 0, u(2) + 0
  end associate
  allocate (al(2)); al(1) = 1; p => al; call move_alloc(al, bl); bl(1) = 2; print *, p(1) + 0
  bl = [1, 2, 3]; bl(1) = 4; bl = [bl, 5]; print *, bl(1) + bl(4)
  call blocks; call host(a, 4); call poly(e(1)); call ranks(a)
  a = [1, 2, 3, 4]
  a(2:4) = a(1:3); print *, a(3) + 0
  a(a(4:1:-1)) = 0; print *, a(1) + 0
  a(1) = 3; a = a(1) + a; print *, a(1) + 0, a(4)
  a(1) = 1; where (a > 0) a = -a; print *, a(1) + 0
  a(2) = 1; forall (i = 1:3) a(i + 1) = a(i); print *, a(2) + 0
  r = 1; do concurrent (i = 1:4) reduce(+:r); r = r + i; end do; print *, r + 0
  r = transfer(1.0, r); print *, r
  a(1) = 1; call mvbits(7, 0, 3, a(1), 1); print *, a(1) + 0
end
