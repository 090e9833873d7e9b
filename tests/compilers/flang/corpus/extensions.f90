! flags: -funsigned -frepack-arrays
! Unsigned subscripts, directives, and arguments that are copied to be contiguous.
subroutine smooth(x, n)
  implicit none
  real, intent(inout) :: x(:)
  integer, intent(in) :: n
  integer :: i
  !dir$ ivdep
  do i = 1, n
    !dir$ prefetch x(i)
    x(i) = x(i) + x(n + 1)
  end do
end subroutine

program extensions
  implicit none
  interface
    subroutine smooth(x, n)
      real, intent(inout) :: x(:)
      integer, intent(in) :: n
    end subroutine
  end interface
  real :: x(8)
  integer :: table(-128:255)
  unsigned(1) :: u
  logical(1) :: yes
  x = 1
  call smooth(x(::2), 3)
  call smooth(x, 2)
  table = 0
  u = 200u_1
  yes = u > 100u_1
  table(-56) = 1
  table(int(uint(u, 4))) = 2
  print *, x, table(-56), table(200), yes
end program
