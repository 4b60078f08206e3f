from threadpoolctl import threadpool_limits

from nearline.system.threads import blas_libraries, map_threads, single_threaded_blas


def blas_threads():
    return {library["num_threads"] for library in blas_libraries().info()}


def test_blas_stays_on_one_thread_until_its_last_user_is_done():
    def work(_):
        with single_threaded_blas():
            return blas_threads()

    with threadpool_limits(2, "blas"):
        with single_threaded_blas():
            assert list(map_threads(work, range(4))) == [{1}] * 4
            assert blas_threads() == {1}
        assert blas_threads() == {2}
