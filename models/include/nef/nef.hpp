#pragma once

// Includes every header that a program needs to describe and run a model.
#include <nef/array_file.hpp>
#include <nef/callback.hpp>
#include <nef/compare.hpp>
#include <nef/geometric.hpp>
#include <nef/model.hpp>
#include <nef/networks.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/parts/learning_rules.hpp>
#include <nef/parts/processes.hpp>
#include <nef/parts/synapses.hpp>
#include <nef/parts/transforms.hpp>
#include <nef/place_cells.hpp>
#include <nef/polynomial.hpp>
#include <nef/report.hpp>
#include <nef/simulator.hpp>
#include <nef/solvers.hpp>
#include <nef/state_rounding.hpp>
#include <nef/training.hpp>
