#pragma once

#include "ir/accesses.h"
