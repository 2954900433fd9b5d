/* Goes between a vendor's headers and Hoist's own, and holds the two together. */
#define VENDOR_ENUM(name) name
#define VENDOR_STRUCT(name, ours) name

#define SAME_VALUE(name, vendor_name, value) \
    _Static_assert((int)(name) == (int)(vendor_name), #name);
#define SAME_TYPE(result, symbol, ...) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(symbol), result(__VA_ARGS__)), #symbol);
