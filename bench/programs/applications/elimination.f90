! In the manner of Fortran 77: a common block, assumed sizes, elements passed as arrays, and goto.
subroutine addrow(n, factor, x, incx, y, incy)
  double precision factor, x(*), y(*)
  common /counts/ nflops, nswaps
  if (factor == 0) return
  ix = 1
  iy = 1
  do 10 i = 1, n
    y(iy) = y(iy) + factor * x(ix)
    ix = ix + incx
    iy = iy + incy
    nflops = nflops + 2
10 continue
end
subroutine triang(a, lda, n, info)
  double precision a(lda, *), t
  common /counts/ nflops, nswaps
  info = 0
  do 40 k = 1, n
    ip = k
    do 10 i = k + 1, n
      if (abs(a(i, k)) > abs(a(ip, k))) ip = i
10  continue
    if (a(ip, k) == 0) goto 50
    if (ip == k) goto 25
    do 20 j = k, n + 1
      t = a(k, j)
      a(k, j) = a(ip, j)
      a(ip, j) = t
      nswaps = nswaps + 1
20  continue
25  do 30 i = k + 1, n
      t = -a(i, k) / a(k, k)
      call addrow(n + 1 - k, t, a(k, k + 1), lda, a(i, k + 1), lda)
30  continue
40 continue
  return
50 info = k
end
subroutine back(a, lda, n, x)
  double precision a(lda, *), x(*)
  do 20 i = n, 1, -1
    x(i) = a(i, n + 1)
    do 10 j = i + 1, n
      x(i) = x(i) - a(i, j) * x(j)
10  continue
    x(i) = x(i) / a(i, i)
20 continue
end
program main
  parameter (n = 36)
  double precision a(n, n + 1), x(n)
  common /counts/ nflops, nswaps
  nflops = 0
  nswaps = 0
  do 20 j = 1, n + 1
    do 10 i = 1, n
      a(i, j) = mod(i * i * 7 + j * j * j * 3 + i * j, 101) - 50
10  continue
20 continue
  call triang(a, n, n, info)
  if (info /= 0) stop 1
  call back(a, n, n, x)
  print *, x(1), x(n), nflops, nswaps
end
