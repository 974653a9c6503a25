# The tape, the backward pass, the loss and gradient descent.
nefsim_add_component(training
  DEPENDS core kernels expression graph plan engine runtime
  SOURCES
    adapter_layers.cpp
    data_set.cpp
    derivative_check.cpp
    expression_gradient.cpp
    gradient_descent.cpp
    held_out.cpp
    layers.cpp
    tape.cpp
    trainer.cpp
    training.cpp
    training_problem.cpp
    worker.cpp)
