#pragma once

#include <array>

namespace td::msbuild {

// The names of the MSBuild properties in Target::properties.
inline constexpr std::array k_test_properties{
    "AssemblyName",
    "CheckForOverflowUnderflow",
    "CollectCoverage",
    "Configuration",
    "CustomAfterDirectoryBuildTargets",
    "DefineConstants",
    "Exclude", // This and the next two, Include and SkipAutoProps are for coverlet.msbuild.
    "ExcludeByAttribute",
    "ExcludeByFile",
    "GenerateDocumentationFile",
    "Include",
    "IsTestProject",
    "IsTestingPlatformApplication",
    "MSBuildToolsPath",
    "NETCoreSdkVersion",
    "NetCoreRoot",
    "PlatformTarget",
    "OutputType",
    "RollForward",
    "RunArguments",
    "RunCommand",
    "RunSettingsFilePath",
    "RunWorkingDirectory",
    "SkipAutoProps",
    "TargetFrameworkIdentifier",
    "TargetFrameworkMoniker",
    "TargetFrameworkVersion",
    "TestTfmsInParallel",
    "TestingPlatformCommandLineArguments",
    "TestingPlatformDotnetTestSupport",
    "UseAppHost",
    "VSTestBlame",
    "VSTestCLIRunSettings",
    "VSTestCollect",
    "VSTestConsolePath",
    "VSTestLogger",
    "VSTestSetting",
    "VSTestTestAdapterPath",
    "VSTestTestCaseFilter",
    "_TestArchitecture",
};

} // namespace td::msbuild
