# Matrix products, filters, convolution and Cholesky factorization.
nefsim_add_component(kernels
  DEPENDS core
  SOURCES
    filter.cpp
    linear_algebra.cpp
    matrix_product.cpp
    scratch_matrix.cpp
    steady_rates.cpp
  SIMD_SOURCES
    correlate_simd.cpp
    elementwise_simd.cpp
    product_tile_simd.cpp
    training_products_simd.cpp)
