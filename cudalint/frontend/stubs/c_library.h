// The C library, as on 64-bit Linux.
#pragma once
#pragma clang system_header

using size_t = unsigned long;
using ssize_t = long;
using ptrdiff_t = long;
using intptr_t = long;
using uintptr_t = unsigned long;
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
using clock_t = long;
using time_t = long;
using va_list = __builtin_va_list;

#define NULL __null
#define offsetof __builtin_offsetof
#define va_start __builtin_va_start
#define va_arg __builtin_va_arg
#define va_end __builtin_va_end
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L
#define EOF (-1)
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define INTPTR_MAX LONG_MAX
#define PTRDIFF_MAX LONG_MAX
#define UINT8_C(value) value
#define UINT16_C(value) value
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL
#define PRId32 "d"
#define PRIu32 "u"
#define PRId64 "ld"
#define PRIi64 "li"
#define PRIu64 "lu"
#define PRIx64 "lx"

[[noreturn]] void abort();
[[noreturn]] void exit(int status);
int atexit(void (*handler)());
[[noreturn]] void __assert_fail(const char *, const char *, unsigned, const char *);
// An assertion states what the author expects, whether or not NDEBUG removes the check.
#define assert(...) __CUDALINT_REQUIRE((__VA_ARGS__))

struct div_t {
  int quot, rem;
};
inline div_t div(int dividend, int divisor) { return {dividend / divisor, dividend % divisor}; }

inline void *malloc(size_t bytes) { return __cudalint::allocate(__cudalint::heap, bytes); }
inline void *aligned_alloc(size_t alignment, size_t bytes) { return malloc(bytes); }
inline void free(void *memory) { __cudalint::release(memory); }
void *realloc(void *memory, size_t bytes);
void *alloca(size_t bytes);

inline void *memcpy(void *to, const void *from, size_t bytes) {
  __cudalint::copy(to, from, bytes, __cudalint::plain);
  return to;
}
inline void *memmove(void *to, const void *from, size_t bytes) { return memcpy(to, from, bytes); }
inline void *memset(void *to, int value, size_t bytes) {
  __cudalint::fill(to, bytes, __cudalint::plain);
  if (__cudalint::is_constant(value) && value == 0) __cudalint::zero(to, bytes);
  return to;
}
inline void *calloc(size_t count, size_t bytes) {
  return memset(malloc(count * bytes), 0, count * bytes);
}

void *operator new(size_t bytes, void *place) noexcept;
void *operator new[](size_t bytes, void *place) noexcept;

int memcmp(const void *, const void *, size_t);
size_t strlen(const char *);
int strcmp(const char *, const char *);
int strncmp(const char *, const char *, size_t);
char *strcpy(char *, const char *);
char *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *);
char *strchr(const char *, int);
char *strrchr(const char *, int);
char *strstr(const char *, const char *);
char *strdup(const char *);
char *getenv(const char *);
int tolower(int), toupper(int);
int atoi(const char *);
long atol(const char *);
long long atoll(const char *);
double atof(const char *);
long strtol(const char *, char **, int);
long long strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
double strtod(const char *, char **);
extern int errno;
int rand();
void srand(unsigned);
double drand48();
clock_t clock();
time_t time(time_t *);

struct timeval {
  long tv_sec, tv_usec;
};
struct timespec {
  long tv_sec, tv_nsec;
};
int gettimeofday(timeval *, void *);

struct FILE;
extern FILE *stdin, *stdout, *stderr;
FILE *fopen(const char *, const char *);
int fclose(FILE *);
int fflush(FILE *);
int fseek(FILE *, long, int);
long ftell(FILE *);
size_t fread(void *, size_t, size_t, FILE *);
inline size_t fwrite(const void *from, size_t bytes, size_t count, FILE *) {
  __cudalint::copy(nullptr, from, bytes * count, __cudalint::plain);
  return __cudalint::opaque<size_t>();
}
char *fgets(char *, int, FILE *);
int fputs(const char *, FILE *);
int puts(const char *);
int putchar(int);
void perror(const char *);
int scanf(const char *, ...);
int fscanf(FILE *, const char *, ...);
int sscanf(const char *, const char *, ...);
int sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int vsnprintf(char *, size_t, const char *, va_list), vprintf(const char *, va_list);
// With a body, so that printing a pointer doesn't count as writing through it.
inline int printf(const char *, ...) { return __cudalint::opaque<int>(); }
inline int fprintf(FILE *, const char *, ...) { return __cudalint::opaque<int>(); }
