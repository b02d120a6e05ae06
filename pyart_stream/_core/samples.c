/* The call for one sample. Through cffi, converting a list of numbers costs as much as learning
 * them, so this reads the list itself and calls the functions whose addresses cffi gives it. */
#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#define UNREAD (-100) /* the sample is not a list or tuple of n numbers, nor n doubles as bytes */

typedef struct {
    void *session;
    int (*predict)(void *session, const char *row);
    int (*learn)(void *session, const char *row, uint16_t label);
    Py_ssize_t n;
    double row[];
} binding;

static const char *row_of(binding *bound, PyObject *sample) {
    const int is_list = PyList_CheckExact(sample);
    if (!is_list && !PyTuple_CheckExact(sample)) {
        int fits = PyBytes_CheckExact(sample) && PyBytes_Size(sample) == 8 * bound->n;
        return fits ? PyBytes_AsString(sample) : NULL;
    }
    for (Py_ssize_t i = 0; i < bound->n; i++) {
        /* Checked each time, since an item's __float__ may change the list. */
        if (Py_SIZE(sample) != bound->n) return NULL;
        PyObject *item = is_list ? PyList_GetItem(sample, i) : PyTuple_GetItem(sample, i);
        Py_INCREF(item);
        bound->row[i] = item == Py_None           ? Py_NAN
                        : PyLong_CheckExact(item) ? PyLong_AsDouble(item)
                                                  : PyFloat_AsDouble(item);
        Py_DECREF(item);
        if (bound->row[i] == -1.0 && PyErr_Occurred()) {
            PyErr_Clear();
            return NULL;
        }
    }
    return (const char *)bound->row;
}

static PyObject *predict(PyObject *self, PyObject *sample) {
    binding *bound = (binding *)PyByteArray_AsString(self);
    const char *row = row_of(bound, sample);
    return PyLong_FromLong(row ? bound->predict(bound->session, row) : UNREAD);
}

static PyObject *learn(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    binding *bound = (binding *)PyByteArray_AsString(self);
    if (count != 2) return PyErr_Format(PyExc_TypeError, "expected a sample and a label");
    long label = PyLong_AsLong(arguments[1]);
    if (label == -1 && PyErr_Occurred()) return NULL;
    const char *row = row_of(bound, arguments[0]);
    return PyLong_FromLong(row ? bound->learn(bound->session, row, (uint16_t)label) : UNREAD);
}

static PyMethodDef bound_methods[] = {
    {"predict_row", predict, METH_O, NULL},
    {"learn_row", (PyCFunction)(void (*)(void))learn, METH_FASTCALL, NULL},
};

static PyObject *bind(PyObject *module, PyObject *arguments) {
    (void)module;
    unsigned long long session, predicting, learning;
    int n;
    if (!PyArg_ParseTuple(arguments, "KKKi", &session, &predicting, &learning, &n)) return NULL;
    PyObject *self = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)sizeof(binding) + 8 * n);
    if (!self) return NULL;
    *(binding *)PyByteArray_AsString(self) =
        (binding){(void *)(uintptr_t)session, (int (*)(void *, const char *))(uintptr_t)predicting,
                  (int (*)(void *, const char *, uint16_t))(uintptr_t)learning, n};
    PyObject *pair = Py_BuildValue("NN", PyCFunction_NewEx(&bound_methods[0], self, NULL),
                                   PyCFunction_NewEx(&bound_methods[1], self, NULL));
    Py_DECREF(self);
    return pair;
}

static PyMethodDef methods[] = {
    {"bind", bind, METH_VARARGS, "bind(session, predict, learn, n) -> (predict_row, learn_row)"},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_samples", .m_methods = methods};

PyMODINIT_FUNC PyInit__samples(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddIntConstant(module, "UNREAD", UNREAD) < 0) Py_CLEAR(module);
    return module;
}
