! A forest fire on a grid: module allocatables, select case, do concurrent, where, and characters.
module forest
  implicit none
  integer, parameter :: bare = 0, tree = 1, fire = 2
  integer, parameter :: di(4) = [1, -1, 0, 0], dj(4) = [0, 0, 1, -1]
  integer :: nx, ny, burnt, regrowth
  integer, allocatable :: cell(:,:), next(:,:), age(:,:)
contains
  logical function is_threatened(i, j)
    integer, intent(in) :: i, j
    integer :: k
    is_threatened = .false.
    do k = 1, 4
      if (cell(i + di(k), j + dj(k)) == fire) is_threatened = .true.
    end do
  end function
  subroutine evolve()
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
        next(i, j) = cell(i, j)
        select case (cell(i, j))
        case (bare)
          if (age(i, j) > regrowth) next(i, j) = tree
        case (tree)
          if (is_threatened(i, j)) next(i, j) = fire
        case (fire)
          next(i, j) = bare
          burnt = burnt + 1
        end select
      end do
    end do
    where (next /= cell(1:nx, 1:ny))
      age = 0
    elsewhere
      age = age + 1
    end where
    do concurrent (j = 1:ny, i = 1:nx)
      cell(i, j) = next(i, j)
    end do
  end subroutine
  subroutine draw(row, text)
    integer, intent(in) :: row
    character(*), intent(out) :: text
    character(3), parameter :: marks = '.T*'
    integer :: i
    do i = 1, min(nx, len(text))
      text(i:i) = marks(cell(i, row) + 1:cell(i, row) + 1)
    end do
  end subroutine
end module
program main
  use forest
  implicit none
  character(32) :: text
  integer :: i, j
  nx = 32; ny = 24; burnt = 0; regrowth = 5
  allocate(cell(0:nx+1, 0:ny+1), next(nx, ny), age(nx, ny))
  cell = bare
  age = 0
  do j = 1, ny
    do i = 1, nx
      if (mod(i * i + 3 * j, 7) /= 0) cell(i, j) = tree
    end do
  end do
  cell(16, 12) = fire
  do i = 1, 12
    call evolve()
  end do
  call draw(12, text)
  print *, burnt, count(cell == tree), text
  deallocate(cell, next, age)
end program
