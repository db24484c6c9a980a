#include "tapp/names.h"

const Kind kind_tapp = {"apps.tkestack.io/v1", "TApp", "tapps", true};
