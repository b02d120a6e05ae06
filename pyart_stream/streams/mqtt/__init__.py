"""MQTT: a broker's messages as a source, and a run's state sent to a broker."""
