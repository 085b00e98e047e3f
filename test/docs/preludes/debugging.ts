import * as sycl from 'tsycl';

export { sycl };
