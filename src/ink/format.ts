import { PIXELS_PER_HIMETRIC, pixelsPer } from './units.ts';
import { childNamed, childrenNamed, type XmlElement } from './xml.ts';

export interface Axis {
  /** Which of a point's values this is. */
  position: number;
  /** -1 if values grow leftwards or upwards. */
  direction: 1 | -1;
  /** Undefined if the ink has no units. */
  pixelsPerValue: number | undefined;
}

/** Where to find X and Y among a trace's values, and what they measure. */
export interface TraceFormat {
  x: Axis;
  y: Axis;
}

/** `source` is the `inkSource` that may hold the channels' resolutions. Without either, InkML's defaults apply. */
export function formatFrom(traceFormat?: XmlElement, source?: XmlElement): TraceFormat {
  const channels = childrenNamed(traceFormat, 'channel');
  const properties = childrenNamed(childNamed(source, 'channelProperties'), 'channelProperty');

  const axis = (name: string, defaultPosition: number): Axis => {
    const position = channels.findIndex(({ attributes }) => attributes.name?.toUpperCase() === name);
    const channel = channels[position]?.attributes;
    const resolution = properties.find(
      ({ attributes }) => attributes.channel?.toUpperCase() === name && attributes.name === 'resolution',
    )?.attributes;
    const valuesPerUnit = Number(resolution?.value) > 0 ? Number(resolution?.value) : undefined;
    const resolutionUnit = valuesPerUnit ? resolution?.units?.replace(/^1\//, '') : undefined;
    const unit = pixelsPer(resolutionUnit) ?? pixelsPer(channel?.units);
    return {
      position: position < 0 ? defaultPosition : position,
      direction: channel?.orientation === '-ve' ? -1 : 1,
      pixelsPerValue: unit && unit / (valuesPerUnit ?? 1),
    };
  };
  const x = axis('X', 0);
  const y = axis('Y', 1);
  // Office 2010 describes the digitizer, one range stretched over an oblong screen, and then writes himetric.
  const [xRange, yRange] = [x, y].map(({ position }) => channels[position]?.attributes.max);
  if (xRange && xRange === yRange && x.pixelsPerValue && x.pixelsPerValue !== y.pixelsPerValue) {
    x.pixelsPerValue = y.pixelsPerValue = PIXELS_PER_HIMETRIC;
  }
  return { x, y };
}
