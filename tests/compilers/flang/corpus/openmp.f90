! flags: -fopenmp
! Other threads write variables at barriers, under locks and in tasks.
module team
  use omp_lib
  implicit none
  integer :: mine = 0
  !$omp threadprivate(mine)
contains
  subroutine meet()
    !$omp barrier
  end subroutine
  subroutine relay(token, seen, me)
    integer, target, intent(inout) :: token, seen(0:1)
    integer, intent(in) :: me
    integer :: round
    do round = 1, 4
      if (me == mod(round, 2)) token = token + round
      !$omp barrier
      seen(me) = seen(me) + token
      !$omp barrier
    end do
  end subroutine
  subroutine relay_by_call(token, seen, me)
    integer, target, intent(inout) :: token, seen(0:1)
    integer, intent(in) :: me
    integer :: round
    do round = 1, 4
      if (me == mod(round, 2)) token = token + round
      call meet()
      seen(me) = seen(me) + token
      call meet()
    end do
  end subroutine
  subroutine add_locked(total, lock)
    integer, target, intent(inout) :: total
    integer(omp_lock_kind), intent(inout) :: lock
    integer :: i
    do i = 1, 1000
      call omp_set_lock(lock)
      total = total + 1
      call omp_unset_lock(lock)
    end do
  end subroutine
end module

program openmp
  use team
  implicit none
  integer :: a(100), i, s, t, hits
  integer, target :: token, seen(0:1), locked
  integer, allocatable :: scratch(:)
  integer(omp_lock_kind) :: lock
  s = 0; t = 3; hits = 0; token = 0; seen = 0; locked = 0
  allocate (scratch(2))
  !$omp parallel do reduction(+:s) firstprivate(t) private(scratch) lastprivate(i) num_threads(2)
  do i = 1, 100
    scratch = t
    a(i) = i * scratch(2)
    s = s + a(i)
    !$omp atomic
    hits = hits + 1
  end do
  print *, s, hits, i, a(100)
  mine = 5
  call omp_init_lock(lock)
  !$omp parallel num_threads(2) copyin(mine)
  mine = mine + omp_get_thread_num()
  call relay(token, seen, omp_get_thread_num())
  call relay_by_call(token, seen, omp_get_thread_num())
  call add_locked(locked, lock)
  !$omp critical
  s = s + mine
  !$omp end critical
  !$omp single
  do i = 1, 4
    !$omp task firstprivate(i) shared(a)
    a(i) = -i
    !$omp end task
  end do
  !$omp taskwait
  t = sum(a(1:4))
  !$omp end single
  !$omp workshare
  a = a + t
  !$omp end workshare
  !$omp end parallel
  print *, s, t, token, seen, locked, mine, sum(a)
end program
