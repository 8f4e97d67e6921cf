// Calls each part of the C library, and prints what it gives.
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIGN(x) (((x) > 0) - ((x) < 0))
#define AT(text, found) ((found) ? (int)((char *)(found) - (text)) : -1)

static void say(const char *format, ...) {
  va_list list, again;
  va_start(list, format);
  va_copy(again, list);
  char line[12];
  vfprintf(stderr, format, list);
  printf("%d [%s]\n", vsnprintf(line, sizeof line, format, again), line);
  va_end(again), va_end(list);
}

static void formats(void) {
  const char *integers[] = {"%d|", "%+5i|", "% -5d|", "%05d|", "%.3d|", "%.0d|", "%u|", "%#o|", "%#x|", "%08X|", "%hhd|", "%hu|"};
  for (int *number = (int[]){0, 7, -300, INT_MIN, 1}; *number != 1; ++number, putchar('\n'))
    for (int at = 0; at < 12; ++at) printf(integers[at], *number);
  const char *floats[] = {"%f|", "%.0f|", "%#.0f|", "%+012.3e|", "%G|", "%#g|", "%.20g|", "%a|", "%-9.1A|"};
  for (double *number = (double[]){-0.0, 2.5, 1e-5, 1e100, 5e-324, -INFINITY, NAN, 1}; *number != 1; ++number, puts(""))
    for (int at = 0; at < 9; ++at) printf(floats[at], *number);
  int count;
  printf("%ld %llu %zx %jd %td %n%%\n", LONG_MIN, ULLONG_MAX, sizeof count, 1L << 40, -1L, &count);
  printf("%*d|%-*.*s|%3c|%p|%.2s|%.22Lf\n", -4, count, 6, 2, "text", 'c', NULL, (char[]){'a', 'b'}, 1.0L / 3);
  printf("%2$s %1$d\n", 1, "second");
  say("%s %d %.1f %Lg\n", "listed", 3, 2.25, 1.5L);
  fputs("fputs ", stdout), fputc('c', stdout), fwrite("abcd", 2, 2, stdout), fflush(stdout);
  fprintf(stdout, " %d\n", snprintf(NULL, 0, "%d", 1234));
}

static void strings(const char *word) {
  char text[40], other[8] = "zzzzzzz", *saved;
  strcat(stpcpy(text, word) - 1, ", one;two");
  strncat(text, ";three!", 6), strncpy(other, "ab", 4), memmove(text + 1, text, 3);
  printf("%s %zu %zu %d %c\n", text, strlen(text), strnlen(text, 3), other[3], other[4]);
  printf("%d %d %d %d %d %d %d\n", AT(text, strchr(text, ';')), AT(text, strrchr(text, ';')), AT(text, strchr(text, 0)),
         AT(text, strstr(text, "two")), AT(text, strstr(text, "six")), AT(text, strpbrk(text, ",;")), AT(text, memchr(text, ';', 4)));
  printf("%d %d %d %d %zu %zu\n", SIGN(strcmp(word, "\xff")), SIGN(strncmp(word, "wore", 3)), SIGN(strcasecmp(word, "WORD")),
         SIGN(memcmp(text, word, 3)), strspn(text, "wor"), strcspn(text, ";"));
  char *copy = strdup(text);
  for (char *token = strtok(text, ",; "); token; token = strtok(NULL, ",; ")) puts(token);
  puts(strtok_r(copy, ";", &saved)), puts(saved), free(copy);
  for (int it = EOF; it < 256; ++it)
    printf("%x%x%x%x,", !!isalpha(it) | !!isdigit(it) << 1 | !!isspace(it) << 2 | !!ispunct(it) << 3,
           !!isupper(it) | !!islower(it) << 1 | !!isxdigit(it) << 2 | !!iscntrl(it) << 3,
           !!isprint(it) | !!isgraph(it) << 1 | !!isblank(it) << 2 | !!(isalnum)(it) << 3, toupper(it) ^ tolower(it));
  puts("");
}

static void numbers(double half) {
  const char *texts[] = {" -12x", "0x1F", "017", "99999999999999999999", "1.5e3!", "1e999", "none", "-inf"};
  for (int at = 0; at < 8; ++at) {
    char *ends[2];
    errno = 0;
    long whole = strtol(texts[at], ends, 0);
    double real = strtod(texts[at], ends + 1);
    printf("%ld %td %g %td %lu %d\n", whole, ends[0] - texts[at], real, ends[1] - texts[at], strtoul(texts[at], NULL, 10), errno);
  }
  int exponent;
  double whole, fraction = modf(-3 - half, &whole), mantissa = frexp(20 * half, &exponent);
  printf("%g %g %g %d %d %ld %d\n", whole, fraction, mantissa, exponent, abs(atoi("-3")), lround(5 * half), ffs(exponent));
  printf("%a %a %a %a %a %a %a\n", sin(half), powf(half, half + 1), erf(half), hypot(half, 2), fmod(7, 4 * half), ldexp(half, exponent), cbrt(half));
  double (*volatile failing[])(double) = {sqrt, log, exp};
  for (int at = 0; at < 3; ++at) errno = 0, failing[at](at < 2 ? at - 1 : 1e9), printf("%d ", errno);
}

static int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }

static void sorting(void) {
  int *items = calloc(4, sizeof *items);
  items = realloc(items, 30 * sizeof *items);
  for (int at = 4; at < 30; ++at) {
    items[at] = rand() % 100;
    if (at == 20) srand(3000000000);
  }
  qsort(items, 30, sizeof *items, by_tens);
  for (int at = 0; at < 30; ++at) printf("%d ", items[at]);
  printf("%d\n", *(int *)bsearch(items + 25, items, 30, sizeof *items, by_tens) / 10);
  free(items);
}

static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); }
__attribute__((constructor)) static void before(void) { puts("constructor"); }
__attribute__((destructor)) static void after(void) { puts("destructor"); }

int main(int count, char **words) {
  atexit(first), atexit(second);
  formats(), strings(words[1]), numbers(1.0 / count), sorting();
  exit(300);
}
