// The operator families. Each is defined in the file of its name.
#pragma once

#include "compile/operators.h"

namespace ptekit {

void add_int8_convolution_operators(OperatorTable& table);
void add_int8_elementwise_operators(OperatorTable& table);
void add_int8_layout_operators(OperatorTable& table);
void add_int8_matmul_operators(OperatorTable& table);
void add_int8_pooling_operators(OperatorTable& table);
void add_int8_quantize_operators(OperatorTable& table);
void add_int8_softmax_operators(OperatorTable& table);
void add_primitive_operators(OperatorTable& table);
void add_view_operators(OperatorTable& table);

}  // namespace ptekit
