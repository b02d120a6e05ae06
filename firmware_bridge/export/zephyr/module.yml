name: pyart_model
build:
  cmake: .
