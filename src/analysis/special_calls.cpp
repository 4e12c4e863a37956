#include "special_calls.hpp"

#include "code_index.hpp"

namespace td::analysis {

bool is_untraced_import(std::string_view library, std::string_view function) {
  constexpr std::string_view k_prefixes[] = {
      "access", "canonicalize", "connect",       "dlmopen",   "dlopen",        "eaccess",  "euidaccess",
      "exec",   "faccessat",    "fdopendir",     "fexecve",   "fopen",         "freopen",  "fstatat",
      "fts",    "ftw",          "fxstatat",      "getdents",  "getdirentries", "getenv",   "getxattr",
      "glob",   "lgetxattr",    "link",          "listxattr", "llistxattr",    "lstat",    "lxstat",
      "nftw",   "open",         "pidfd_spawn",   "popen",     "posix_spawn",   "readlink", "realpath",
      "rename", "scandir",      "secure_getenv", "sendmsg",   "sendto",        "stat",     "syscall",
      "system", "wordexp",      "xstat"};
  library = library.substr(library.rfind('/') + 1);
  function.remove_prefix(function.starts_with("__") ? 2 : 0);
  const bool is_c_library = library == "c" || library == "libc" || library.starts_with("libc.") ||
                            library.starts_with("libdl") || library == "dl";
  return is_c_library && has_any_prefix(k_prefixes, function);
}

bool is_token_resolver(const Metadata& metadata, Token type, std::string_view method) {
  return (method.starts_with("Resolve") || method.ends_with("FromMetadataToken")) && type &&
         (get_type_name(metadata, type) == "Module" || get_type_name(metadata, type) == "ModuleHandle");
}

bool is_framework_query(FrameworkTraitsList frameworks, const Metadata& metadata, Token type,
                        std::string_view method) {

  return type && method.starts_with("get_") &&
         (method.find("Assembly") != std::string_view::npos || method.ends_with("Version") ||
          method.ends_with("Properties")) &&
         is_in_any_framework(frameworks, &FrameworkTraits::assembly_prefixes, has_any_prefix,
                             get_scope_name(metadata, type));
}

} // namespace td::analysis
