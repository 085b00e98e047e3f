import { describeLanes } from './describe-lanes';

// Without AVX the code is what an Arm processor gets: 128 bits, and no assembly.
if (process.arch === 'x64') ['cc -mno-avx512f', 'cc -mno-avx'].forEach((cc) => describeLanes(cc));
else test.skip('narrower vectors need an x64 processor', () => {});
