import { configureGlobal } from 'fast-check';

// A run gives the same result every time. PROPERTY_SEED tries other inputs.
configureGlobal({ seed: Number(process.env.PROPERTY_SEED ?? 1) });

export * from 'fast-check';
