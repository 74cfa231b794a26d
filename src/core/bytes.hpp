#pragma once

#include <string>
#include <string_view>

namespace orderonce {

// Bytes are kept in strings; C libraries want them unsigned.
inline const unsigned char* raw_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
inline unsigned char* writable_bytes(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace orderonce
