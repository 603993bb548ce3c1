/* Text whose quotes are escaped by backslashes, as text whose quotes are doubled. */
#pragma once

#include "data/read/source.h"

Source *unescape_open(Source *inner);
