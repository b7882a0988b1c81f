from overlay.simulators import overlay, shell, steady_overlay  # noqa: F401
