// Software-defined events from C++11. Events outlive these objects, which only hold handles.
#ifndef SONDE_SDE_LIB_HPP
#define SONDE_SDE_LIB_HPP

#include "sde_lib.h"

#include <type_traits>

namespace papi_sde
{

class PapiSde
{
  public:
    class CreatedCounter
    {
      public:
        explicit CreatedCounter(void *handle) : handle_(handle)
        {
        }

        template <typename T> int increment(const T &amount)
        {
            return papi_sde_inc_counter(handle_, static_cast<long long>(amount));
        }
        template <typename T> int operator+=(const T &amount)
        {
            return increment(amount);
        }
        template <typename T> int operator-=(const T &amount)
        {
            return increment(-static_cast<long long>(amount));
        }
        int operator++()
        {
            return increment(1);
        }
        int operator--()
        {
            return increment(-1);
        }
        int operator++(int)
        {
            return increment(1);
        }
        int operator--(int)
        {
            return increment(-1);
        }
        int reset()
        {
            return papi_sde_reset_counter(handle_);
        }

      private:
        void *handle_;
    };

    class Recorder
    {
      public:
        explicit Recorder(void *handle) : handle_(handle)
        {
        }

        template <typename T> int record(const T &value)
        {
            return papi_sde_record(handle_, sizeof value, &value);
        }
        int reset()
        {
            return papi_sde_reset_recorder(handle_);
        }

      private:
        void *handle_;
    };

    class CountingSet
    {
      public:
        explicit CountingSet(void *handle) : handle_(handle)
        {
        }

        template <typename T> int insert(size_t key_size, const T &element, uint32_t type_id)
        {
            return papi_sde_counting_set_insert(handle_, sizeof element, key_size, &element,
                                                type_id);
        }
        template <typename T> int insert(const T &element, uint32_t type_id)
        {
            return insert(sizeof element, element, type_id);
        }
        template <typename T> int remove(size_t key_size, const T &element, uint32_t type_id)
        {
            return papi_sde_counting_set_remove(handle_, key_size, &element, type_id);
        }

      private:
        void *handle_;
    };

    explicit PapiSde(const char *library) : handle_(papi_sde_init(library))
    {
    }

    template <typename T> int register_counter(const char *name, int mode, T &variable)
    {
        return papi_sde_register_counter(handle_, name, mode, type_of<T>(), address_of(variable));
    }

    // The callback returns a long long, or the bits of a double if T is floating.
    template <typename T>
    int register_counter_cb(const char *name, int mode, long long (*callback)(T *), T &argument)
    {
        return papi_sde_register_counter_cb(
            handle_, name, mode,
            std::is_floating_point<T>::value ? PAPI_SDE_double : PAPI_SDE_long_long,
            reinterpret_cast<papi_sde_fptr_t>(callback), address_of(argument));
    }

    int unregister_counter(const char *name)
    {
        return papi_sde_unregister_counter(handle_, name);
    }
    int describe_counter(const char *name, const char *text)
    {
        return papi_sde_describe_counter(handle_, name, text);
    }
    int add_counter_to_group(const char *name, const char *group, uint32_t operation)
    {
        return papi_sde_add_counter_to_group(handle_, name, group, operation);
    }

    // These three give nullptr on failure. The caller deletes the object.
    CreatedCounter *create_counter(const char *name, int mode)
    {
        void *made = nullptr;
        return papi_sde_create_counter(handle_, name, mode, &made) ? nullptr
                                                                   : new CreatedCounter(made);
    }
    Recorder *create_recorder(const char *name, size_t size, papi_sde_cmpr_fptr_t compare)
    {
        void *made = nullptr;
        return papi_sde_create_recorder(handle_, name, size, compare, &made) ? nullptr
                                                                             : new Recorder(made);
    }
    CountingSet *create_counting_set(const char *name)
    {
        void *made = nullptr;
        return papi_sde_create_counting_set(handle_, name, &made) ? nullptr : new CountingSet(made);
    }

  private:
    template <typename T> static constexpr int type_of()
    {
        static_assert(std::is_arithmetic<T>::value && (sizeof(T) == 4 || sizeof(T) == 8),
                      "a counter is an integer or a floating-point number of 4 or 8 bytes");
        return std::is_floating_point<T>::value
                   ? (sizeof(T) == 8 ? PAPI_SDE_double : PAPI_SDE_float)
                   : (sizeof(T) == 8 ? PAPI_SDE_long_long : PAPI_SDE_int);
    }
    template <typename T> static void *address_of(T &object)
    {
        return const_cast<void *>(static_cast<const volatile void *>(&object));
    }

    papi_handle_t handle_;
};

} // namespace papi_sde

#endif
