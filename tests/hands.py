"""Two ways to work a page, so that one test can take a job through by touch and by keyboard alone."""


class Finger:
    def press(self, control):
        control.tap()

    def type(self, field, text):
        field.tap()
        field.fill(text)

    def choose(self, select, label):
        # The list that opens is the system's own, and no tap reaches it.
        select.select_option(label=label)

    def enter_day(self, field, day):
        self.type(field, day.isoformat())

    def pick(self, radio):
        radio.tap()

    def slide_up(self, slider):
        box = slider.bounding_box()
        slider.tap(position={"x": box["width"] - 1, "y": box["height"] / 2})


class Keyboard:
    def press(self, control):
        self._reach(control).press("Enter")

    def type(self, field, text):
        keyboard = self._reach(field)
        keyboard.press("Control+a")
        keyboard.insert_text(text)

    def choose(self, select, label):
        self._reach(select).type(label)

    def enter_day(self, field, day):
        self._reach(field).type(f"{day:%m%d%Y}")

    def pick(self, radio):
        keyboard = self._reach(radio.page.locator(f"[name={radio.get_attribute('name')}]:checked"))
        for _ in range(10):
            if radio.is_checked():
                return
            keyboard.press("ArrowDown")
        raise AssertionError(f"The arrow keys never reach {radio}.")

    def slide_up(self, slider):
        self._reach(slider).press("End")

    def _reach(self, control):
        control.page.wait_for_load_state()
        element = control.element_handle()
        for _ in range(100):
            if element.evaluate("element => element === document.activeElement"):
                return control.page.keyboard
            control.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {control}.")
