# The expression language: parser, compiler and interpreter.
nefsim_add_component(expression
  DEPENDS core
  SOURCES
    builtins.cpp
    callback.cpp
    compiler.cpp
    emitter.cpp
    expression.cpp
    formula.cpp
    function.cpp
    interpreter.cpp
    kernels.cpp
    lexer.cpp
    names.cpp
    parser.cpp
    subscript.cpp
  SIMD_SOURCES
    vector_math_simd.cpp)
