# Refuses a Python that the extension cannot be built for, before anything else can go wrong.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(sys.abiflags)"
                OUTPUT_VARIABLE abi_flags)
if(abi_flags MATCHES "t")
  message(FATAL_ERROR "opfx needs the GIL, and ${Python_EXECUTABLE} is a free-threaded build of "
          "Python. Use the ordinary build of Python 3.11 or later.")
endif()
