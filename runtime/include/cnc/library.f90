! The C interface of a library from `cncc build --shared`, for Fortran 2003. See library.h, which this mirrors.
module cnc_library
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int64_t), parameter :: cnc_abi_version = 1
  integer(c_int), parameter :: cnc_success = 0, cnc_run_error = 1, cnc_usage_error = 2

  type, bind(c) :: cnc_layout
    type(c_ptr) :: shape, blocks, grid
  end type

  type, bind(c) :: cnc_array
    type(c_ptr) :: name, type = c_null_ptr, data = c_null_ptr
    integer(c_int64_t) :: axes = 0
    type(c_ptr) :: shape = c_null_ptr, strides = c_null_ptr, layout = c_null_ptr, filled = c_null_ptr
  end type

  type, bind(c) :: cnc_call
    integer(c_int64_t) :: version = cnc_abi_version
    integer(c_int64_t) :: argument_count = 0
    type(c_ptr) :: arguments = c_null_ptr
    integer(c_int64_t) :: input_count = 0
    type(c_ptr) :: inputs = c_null_ptr
    integer(c_int64_t) :: output_count = 0
    type(c_ptr) :: outputs = c_null_ptr
    type(c_ptr) :: communicator = c_null_ptr
    integer(c_int64_t) :: stops_on_sigint = 0
  end type

  abstract interface
    ! NAME_describe
    type(c_ptr) function cnc_description() bind(c)
      import :: c_ptr
    end function

    ! NAME_shapes, NAME_explain and NAME_run
    integer(c_int) function cnc_function(request, text) bind(c)
      import :: c_int, c_ptr, cnc_call
      type(cnc_call), intent(in) :: request
      type(c_ptr), intent(out) :: text
    end function
  end interface

contains

  ! A copy of a text that the library gave.
  function cnc_string(text) result(string)
    type(c_ptr), intent(in) :: text
    character(:), allocatable :: string
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(start) bind(c)
        import :: c_size_t, c_ptr
        type(c_ptr), value :: start
      end function
    end interface

    call c_f_pointer(text, letters, [strlen(text)])
    allocate (character(size(letters)) :: string)
    string = transfer(letters, string)
  end function
end module
