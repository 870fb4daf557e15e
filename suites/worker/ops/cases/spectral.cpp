// Fourier transforms.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kSpectralAdded = add_table({.relies_on = "blas/fft/*", .rows = R"rows(
$norm = {'backward'|'ortho'|'forward'}
WC   {fft_fft|fft_ifft}(x[2,12], None, -1, $norm)
W    {fft_rfft|fft_ihfft}(x[2,{12|7}])
C    {fft_irfft|fft_hfft}(x[2,7], {12|13})
WC   {fft_fft2|fft_ifftn}(x[2,5,6])
W    {fft_rfft2|fft_rfftn}(x[2,5,6])
C    fft_irfft2(x[2,5,4])
C    v = X[9]; fft_ifft(@fft_fft(v, None, -1, 'ortho'), None, -1, 'ortho'), select(fft_fft(v, None, -1, 'ortho'), 0, 0) == v, div(sum(v), 3)
W    {fft_fftshift|fft_ifftshift}(x[5,6])
W    {fft_fftfreq|fft_rfftfreq}(9, 0.5, dtype=T)
WC   stft(x[2,37], 8, 3, 8, P[8], {False|True}, None, True)
C    istft(x[{5,9], 8, 3, 8, P[8]:real|8,9], 8, 3, 8, P[8], True, False, False, None, True})
)rows"});

}  // namespace vt::ops
