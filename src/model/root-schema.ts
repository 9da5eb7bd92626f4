/** Apart from the model, which every thread loads: zod would cost each of them 10 MB. */
import { z } from 'zod';
import type { Root } from './model.ts';

export const RootSchema = z.custom<Root>(
  (value) => typeof value === 'string' && /^(me$|site:.|group:.)/.test(value),
);
