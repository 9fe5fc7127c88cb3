// The Python extension. It links the devices archive, and reaches PyTorch only through an adapter.
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <devices.h>

#include "open_adapter.hpp"

namespace {

// DLPack's name for a capsule that still owns its tensor. The consumer renames it.
constexpr const char* kUnconsumed = "dltensor";

OpenedAdapter adapter;

PyObject* device_count(PyObject*, PyObject* arguments) {
  const char* subsystem = nullptr;
  if (!PyArg_ParseTuple(arguments, "s", &subsystem)) return nullptr;
  const int count = devices_count(subsystem);
  return count < 0 ? PyErr_Format(PyExc_OSError, "udev cannot list %s", subsystem) : PyLong_FromLong(count);
}

PyObject* load_adapter(PyObject*, PyObject* arguments) {
  const char* folder = nullptr;
  const char* version = nullptr;
  if (!PyArg_ParseTuple(arguments, "ys", &folder, &version)) return nullptr;
  const OpenedAdapter opened = open_adapter(folder, version);
  if (!opened.allocate) return PyUnicode_DecodeFSDefault(opened.why_not.c_str());
  adapter = opened;
  Py_RETURN_NONE;
}

void release_unconsumed(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, kUnconsumed)) adapter.release(PyCapsule_GetPointer(capsule, kUnconsumed));
}

PyObject* allocate(PyObject*, PyObject* arguments) {
  long long length = 0;
  if (!PyArg_ParseTuple(arguments, "L", &length)) return nullptr;
  if (!adapter.allocate) return PyErr_Format(PyExc_RuntimeError, "no adapter is loaded");
  void* tensor = adapter.allocate(length);
  if (!tensor) return PyErr_Format(PyExc_MemoryError, "cannot allocate %lld elements", length);
  return PyCapsule_New(tensor, kUnconsumed, release_unconsumed);
}

PyMethodDef methods[] = {
    {"device_count", device_count, METH_VARARGS, "How many devices a kernel subsystem has."},
    {"load_adapter", load_adapter, METH_VARARGS,
     "Opens the adapter for a version. Returns None, or why not."},
    {"allocate", allocate, METH_VARARGS, "A DLPack capsule of so many floats, from PyTorch's allocator."},
    {},
};

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_core", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__core() { return PyModule_Create(&definition); }
