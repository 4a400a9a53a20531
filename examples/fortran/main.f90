! Calls heat2d.cnc from Fortran:
!   cncc build --shared heat2d.cnc -o libheat2d.so
!   gfortran PREFIX/include/cnc/library.f90 main.f90 -L. -lheat2d -Wl,-rpath,.
program heat
  use, intrinsic :: iso_fortran_env, only: error_unit
  use cnc_library
  implicit none

  procedure(cnc_function), bind(c, name="heat2d_run") :: heat2d_run

  integer, parameter :: n = 100
  real(c_double), target :: initial(0:n - 1, 0:n - 1), result(0:n - 1, 0:n - 1)

  ! With these strides the graph's [i, j] is Fortran's (i, j). Without them it is (j, i), and nothing is copied.
  integer(c_int64_t), target :: extents(2) = [n, n], strides(2) = [8, 8*n]

  character(kind=c_char, len=16), target :: input_name = "initial"//c_null_char, output_name = "result"//c_null_char, &
                                            real_type = "f8"//c_null_char, rounds = "T=2"//c_null_char
  type(c_ptr), target :: arguments(1)
  type(cnc_array), target :: input, output
  type(cnc_call) :: request
  type(c_ptr) :: text
  integer :: i

  do i = 0, n - 1
    initial(i, :) = i
  end do

  input = cnc_array(c_loc(input_name), c_loc(real_type), c_loc(initial), 2, c_loc(extents), c_loc(strides))
  output = cnc_array(c_loc(output_name), c_loc(real_type), c_loc(result), 2, c_loc(extents), c_loc(strides))
  arguments(1) = c_loc(rounds)
  request = cnc_call(argument_count=1, arguments=c_loc(arguments), input_count=1, inputs=c_loc(input), &
                     output_count=1, outputs=c_loc(output))
  if (heat2d_run(request, text) /= cnc_success) then
    write (error_unit, '(2a)') "heat2d: ", cnc_string(text)
    stop 1
  end if
  print '(a, f4.2, a, f4.2)', "row 10 starts with ", result(10, 0), " and ", result(10, 1)
end program
