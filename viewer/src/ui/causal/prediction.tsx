// The slider, and what a speedup of that size would gain.
import { largestSpeedup, type Estimate } from "../../model/estimate";
import { duration, gainInterval, percent } from "../../model/format";
import type { Curve, Target } from "../../model/report";

interface Props {
  target: Target;
  curve: Curve;
  speedup: number;
  estimate: Estimate | undefined;
  cost: string;
  baseline: number | null | undefined;
  onChange: (percents: string) => void;
}

function Outcome({ target, curve, estimate, cost, baseline }: Props) {
  if (target.doubt) return <>the gain is withheld.</>;
  if (!estimate) return <>No experiment went beyond {percent(largestSpeedup(curve))}.</>;
  const { gain, low, high } = estimate;
  if (low == null || high == null) return <>the gain is not known yet: too few experiments were made there.</>;
  if (target.verdict === "not-enough-data") return <>the gain is not known yet: {gainInterval(low, high)}.</>;
  if (low < 0 && high > 0) {
    return (
      <>
        {cost} shows no clear change: the gain is {gainInterval(low, high)}.
      </>
    );
  }
  return (
    <>
      {cost} would {gain < 0 ? "rise" : "fall"} by <b>{percent(Math.abs(gain))}</b> (
      {gain < 0 ? gainInterval(-high, -low) : gainInterval(low, high)})
      {baseline ? `, from ${duration(baseline)} to ${duration(baseline * (1 - gain))}` : ""}.
    </>
  );
}

export function Prediction(props: Props) {
  const percents = Math.round(props.speedup * 100);
  return (
    <div class="what-if">
      <label for="speedup">
        If I made this <b>{percents}%</b> faster
      </label>
      <input
        id="speedup"
        type="range"
        min="0"
        max="100"
        value={percents}
        onInput={(event) => props.onChange(event.currentTarget.value)}
      />
      <output for="speedup">
        <Outcome {...props} />
      </output>
    </div>
  );
}
