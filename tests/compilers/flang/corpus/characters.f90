! Substrings that overlap, padding, results of any length, and characters of other kinds.
module text
  implicit none
contains
  pure function reversed(s) result(r)
    character(*), intent(in) :: s
    character(len(s)) :: r
    integer :: i
    do i = 1, len(s)
      r(i:i) = s(len(s) - i + 1:len(s) - i + 1)
    end do
  end function
  function joined(words) result(r)
    character(*), intent(in) :: words(:)
    character(:), allocatable :: r
    integer :: i
    r = ''
    do i = 1, size(words)
      r = r // trim(words(i)) // '.'
    end do
  end function
  subroutine upper(s, n)
    character(*), intent(inout) :: s
    integer, intent(out) :: n
    integer :: i
    n = 0
    do i = 1, len(s)
      select case (s(i:i))
      case ('a':'z')
        s(i:i) = achar(iachar(s(i:i)) - 32)
        n = n + 1
      case (' ')
        s(i:i) = '_'
      end select
    end do
  end subroutine
  ! Runs on past the element that it is given.
  subroutine stars(c, n)
    integer, intent(in) :: n
    character, intent(out) :: c(n)
    c = '*'
  end subroutine
  subroutine scribble(c)
    character(3), value :: c
    print *, c
    c(1:1) = '!'
  end subroutine
end module

program characters
  use text
  implicit none
  character(12) :: line
  character(5) :: words(3) = ['one  ', 'two  ', 'three']
  character(2) :: pairs(4)
  character :: c
  character(kind=4, len=6) :: wide
  character(:), allocatable :: s
  integer :: i, n
  line = 'hello world'
  c = line(3:3)
  line(2:6) = line(1:5)
  print *, c, line(3:3), line
  line(1:1) = 'x'
  line = 'short'
  print *, line(1:1), '[', line, ']'
  call upper(line, n)
  print *, line, n, reversed(line), reversed(reversed(line(1:3)))
  s = joined(words)
  print *, s, len(s), index(s, 'two'), index(s, '.', back=.true.), scan(s, 'w'), verify(s, 'one')
  print *, max(words(1), words(2)), words(1) < words(3), adjustr(words(1)), repeat(c, 3)
  pairs = 'ab'
  c = pairs(3)(1:1)
  call stars(pairs(2), 3)
  print *, c, pairs(3)(1:1), pairs
  wide = line(1:6)
  line = wide(2:4)
  print *, line, len_trim(wide), len(s // line), words(:)(2:3)
  do i = 1, 2
    call scribble('abc')
    call scribble(line)
  end do
end program
