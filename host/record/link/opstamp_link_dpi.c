// The C side of opstamp_link_pkg.sv. Some simulators compile it as C, and others as C++.
#include <opstamp/link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <svdpi.h>

#ifdef __cplusplus
extern "C" {
#endif

// The testbench exports these.
svBit opstamp_read_word(unsigned int hart, unsigned long long address, unsigned int* word);
svBit opstamp_write_word(unsigned int hart, unsigned long long address, unsigned int word);

struct opstamp_dpi_memory {
  svScope scope;
  unsigned int hart;
  struct opstamp_dpi_memory* next;
};

// What the package's chandle points to.
struct opstamp_dpi {
  struct opstamp_link* link;
  struct opstamp_dpi_memory* memories;
  char error[512];  // set only if this file's failure came before any of the library's
};

// An import runs in the scope of the package that declares it, where the exports cannot be seen.
static int read_words(void* context, uint64_t address, void* bytes, size_t count) {
  const struct opstamp_dpi_memory* memory = (const struct opstamp_dpi_memory*)context;
  svScope before = svSetScope(memory->scope);
  size_t done = 0;
  for (unsigned int word = 0; done < count && opstamp_read_word(memory->hart, address + done, &word);
       done += sizeof word)
    memcpy((char*)bytes + done, &word, sizeof word);
  svSetScope(before);
  return done < count ? -1 : 0;
}

static int write_words(void* context, uint64_t address, const void* bytes, size_t count) {
  const struct opstamp_dpi_memory* memory = (const struct opstamp_dpi_memory*)context;
  svScope before = svSetScope(memory->scope);
  size_t done = 0;
  for (unsigned int word = 0; done < count; done += sizeof word) {
    memcpy(&word, (const char*)bytes + done, sizeof word);
    if (!opstamp_write_word(memory->hart, address + done, word)) break;
  }
  svSetScope(before);
  return done < count ? -1 : 0;
}

// The order of initial blocks is not defined, so a call may come while the chandle is still null.
static struct opstamp_link* link_of(void* handle) {
  return handle ? ((struct opstamp_dpi*)handle)->link : NULL;
}

void* opstamp_dpi_open(const char* capture_path) {
  struct opstamp_dpi* dpi = (struct opstamp_dpi*)calloc(1, sizeof *dpi);
  if (dpi) dpi->link = opstamp_link_open(capture_path);
  if (link_of(dpi)) return dpi;
  free(dpi);
  return NULL;
}

const char* opstamp_dpi_error(void* handle) {
  const struct opstamp_dpi* dpi = (const struct opstamp_dpi*)handle;
  if (!dpi) return "the link is null: call opstamp_link_open first";
  const char* error = dpi->error[0] ? dpi->error : opstamp_link_error(dpi->link);
  return error ? error : "";
}

int opstamp_dpi_set(void* handle, const char* key, const char* value) {
  return handle ? opstamp_link_set(link_of(handle), key, value) : -1;
}

int opstamp_dpi_add_hart(void* handle, unsigned int hart, const char* elf_path, const char* scope_name,
                         svBit writable) {
  struct opstamp_dpi* dpi = (struct opstamp_dpi*)handle;
  if (!dpi) return -1;
  svScope scope = svGetScopeFromName(scope_name);
  struct opstamp_dpi_memory* memory = scope ? (struct opstamp_dpi_memory*)malloc(sizeof *memory) : NULL;
  if (!memory) {
    if (*opstamp_dpi_error(dpi)) return -1;
    if (scope)
      snprintf(dpi->error, sizeof dpi->error, "hart %u: out of memory", hart);
    else
      snprintf(dpi->error, sizeof dpi->error,
               "hart %u: the simulator has no scope \"%.300s\"; pass $sformatf(\"%%m\") from the module that "
               "exports opstamp_read_word, outside any named block",
               hart, scope_name);
    return -1;
  }
  memory->scope = scope;
  memory->hart = hart;
  memory->next = dpi->memories;
  dpi->memories = memory;
  return opstamp_link_add_hart(dpi->link, hart, elf_path, read_words, writable ? write_words : NULL, memory);
}

unsigned int opstamp_dpi_expect(void* handle, unsigned int op_id, const char* name,
                                unsigned long long harts) {
  return handle ? opstamp_link_expect(link_of(handle), op_id, name, harts) : 0;
}

int opstamp_dpi_tick(void* handle, unsigned long long cycle) {
  return handle ? opstamp_link_tick(link_of(handle), cycle) : -1;
}

void opstamp_dpi_retire(void* handle, unsigned int hart, unsigned long long pc, unsigned long long cycle) {
  if (handle) opstamp_link_retire(link_of(handle), hart, pc, cycle);
}

void opstamp_dpi_retire_value(void* handle, unsigned int hart, unsigned long long pc,
                              unsigned long long cycle, unsigned long long value) {
  if (handle) opstamp_link_retire_value(link_of(handle), hart, pc, cycle, value);
}

int opstamp_dpi_finish(void* handle) {
  return handle && opstamp_link_finish(link_of(handle)) == 0 && !*opstamp_dpi_error(handle) ? 0 : -1;
}

void opstamp_dpi_free(void* handle) {
  struct opstamp_dpi* dpi = (struct opstamp_dpi*)handle;
  if (!dpi) return;
  opstamp_link_free(dpi->link);
  while (dpi->memories) {
    struct opstamp_dpi_memory* memory = dpi->memories;
    dpi->memories = memory->next;
    free(memory);
  }
  free(dpi);
}

#ifdef __cplusplus
}
#endif
