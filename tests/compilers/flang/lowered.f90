! Few ops of many kinds, since each is lowered by itself.
module kinds
  integer :: calls = 0
contains
  subroutine mix(a, n, name, wide, z, maybe)
    integer :: n, i
    real :: a(:)
    character(*) :: name
    character(kind=4, len=4) :: wide
    complex :: z
    integer, optional :: maybe
    real, allocatable :: scratch(:)
    real, pointer :: last
    real, target :: fixed(4)
    calls = calls + 1
    allocate(scratch(n))
    do i = 1, n
      if (a(i) > 0) scratch(i) = (a(i) + fixed(2)) * size(a)
    end do
    last => fixed(n)
    last = scratch(1)
    fixed(2) = real(z * z - z) + len(name)
    wide = name
    if (present(maybe)) maybe = n
  end subroutine
end module
