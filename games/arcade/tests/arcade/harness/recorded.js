// A gamepad that plays `rows`, the text of an inputs file, at 60 rows a second.
{
  const pads = rows.trim().split("\n").slice(1).map((row) => row.split(",").map(Number));
  navigator.getGamepads = () => {
    const [x, y, ...buttons] = pads[Math.floor(performance.now() * 0.06) % pads.length];
    return [{ axes: [x / 127, -y / 127], buttons: buttons.map((value) => ({ pressed: value > 0, value })) }];
  };
}
