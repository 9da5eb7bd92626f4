/** An image that a model can be shown as it is. */
export interface Picture {
  mimeType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  bytes: Uint8Array;
}

interface Size {
  width: number;
  height: number;
}

/** Within these no model rescales a picture and no client refuses the reply. A token is a square patch. */
export const pictureLimits = {
  edgePixels: 1568,
  tokens: 1568,
  patchPixels: 28,
  /** For all the pictures of one reply: 680,000 characters of base64, which leaves room for text. */
  replyBytes: 510_000,
} as const;

/** The tallest that a picture of this width may be. */
export function tallestPicture(width: number): number {
  const { edgePixels, tokens, patchPixels } = pictureLimits;
  return Math.min(edgePixels, Math.floor(tokens / Math.ceil(width / patchPixels)) * patchPixels);
}

/** The largest size of the same shape that a model takes without rescaling it. */
export function fittedSize({ width, height }: Size): Size {
  const longer = Math.max(width, height);
  for (let edge = Math.min(longer, pictureLimits.edgePixels); ; edge--) {
    const scaled = (side: number) => Math.max(1, Math.round((side * edge) / longer));
    if (scaled(height) <= tallestPicture(scaled(width)))
      return { width: scaled(width), height: scaled(height) };
  }
}
