import { pointNames } from "../../model/names";
import { pointLabel, type NamedPoint } from "../../model/wording";
import { Select } from "../controls";
import type { Viewing } from "../use_view";

export function PointChoice({ points, point, viewing }: { points: NamedPoint[]; point: NamedPoint; viewing: Viewing }) {
  const short = pointNames(points);
  return points.length > 1 ? (
    <Select
      label="Progress point"
      value={pointLabel(point)}
      options={points.map((each) => [pointLabel(each), pointLabel(each, short)])}
      onChange={(name) => viewing.change({ point: name, target: undefined, speedup: undefined })}
    />
  ) : (
    <span>
      Progress point <b>{pointLabel(point, short)}</b>
    </span>
  );
}
