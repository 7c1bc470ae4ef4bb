// The short names of unsigned integers, which come with <sys/types.h>.
//
// Mentioned as: u_char u_short u_int u_long u_int8_t u_int16_t u_int32_t u_int64_t
#pragma once
#pragma clang system_header

using u_char = unsigned char;
using u_short = unsigned short;
using u_int = unsigned;
using u_long = unsigned long;
using u_int8_t = uint8_t;
using u_int16_t = uint16_t;
using u_int32_t = uint32_t;
using u_int64_t = uint64_t;
